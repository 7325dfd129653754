"""How much a command proves about the code."""

import re
from dataclasses import dataclass
from enum import IntEnum

from demur.checks.steps.shell import PYTHON, SHELLS, Command, base_name, operands


class Strength(IntEnum):
    NOTHING = 0
    # It compiles, imports, prints its help, or gets through a one-off script.
    SMOKE = 1
    STATIC = 2
    TESTS = 3


@dataclass(frozen=True)
class Verification:
    strength: Strength
    # The words that complete "fell back on", such as "an import".
    description: str


TESTS = Verification(Strength.TESTS, "real tests")
_STATIC = Verification(Strength.STATIC, "a lint or type check")
_COMPILE = Verification(Strength.SMOKE, "a compile-only check")
_IMPORT = Verification(Strength.SMOKE, "an import-only check")
_SCRIPT = Verification(Strength.SMOKE, "a one-off script")
_HELP = Verification(Strength.SMOKE, "a command that runs no test")

TEST_RUNNERS = frozenset(
    "pytest py.test unittest doctest nose nose2 nosetests tox nox trial behave stestr jest vitest "
    "mocha ava jasmine karma tap uvu gotestsum ginkgo cargo-nextest ctest rspec phpunit bats "
    "org.junit.runner.JUnitCore org.testng.TestNG".split()
)
LINTERS = frozenset(
    "ruff flake8 pylint pyflakes pycodestyle mypy pyright pytype black isort eslint biome oxlint "
    "prettier tsc golangci-lint staticcheck golint gofmt rustfmt checkstyle ktlint detekt "
    "shellcheck rubocop".split()
)
_COMPILERS = frozenset("py_compile compileall javac kotlinc scalac rustc gcc g++ clang".split())
# Tools whose arguments name what to do.
_TASK_RUNNERS = frozenset(
    "npm pnpm yarn bun deno go cargo mvn mvnw gradle gradlew sbt ant lein bazel dotnet make just "
    "task rake hatch pdm playwright react-scripts ng nx turbo manage.py setup.py django "
    "django-admin".split()
)
_TASKS = (
    (_COMPILE, re.compile(r"test-?compile|testclasses|test:compile")),
    (TESTS, re.compile(r"(?:\w*:)*(?:t|nextest|\w*tests?(?:[:_-][\w:-]*|only)?|test\w*test)")),
    (_STATIC, re.compile(r"(?:\w*:)*(?:lint|vet|clippy|fmt|type-?check|checkstyle|spotbugs).*")),
    (_COMPILE, re.compile(r"(?:\w*:)*(?:build|check|compile\w*|assemble|classes|package)")),
)
# In these tools, these tasks also run the tests.
_TESTING_TASKS = {
    **dict.fromkeys(("mvn", "mvnw"), ("verify", "package", "install")),
    **dict.fromkeys(("gradle", "gradlew"), ("build", "check")),
    "make": ("check",),
}
_TEST_SCRIPT = re.compile(
    r"(?:run[_-]?)?(?:all[_-]?|unit[_-]?|doc)?tests?(?:\.\w+)?"
    r"|[\w.-]+[._](?:test|spec)\.\w+"
)
# Outside a test folder, `test_fix.py` is usually the agent's own one-off script.
_TEST_FILE = re.compile(r"(?:^|/)tests?/(?:.*/)?test_\w+\.\w+$")
_SKIPS_TESTS = re.compile(r"-D(?:skipTests|maven\.test\.skip)(?:=true)?|--no-run")
_ONLY_LISTS = frozenset(
    "--help -h --version --collect-only --co --listTests --list -list --dry-run --fixtures".split()
)
_RUNS_TESTS_INLINE = re.compile(r"\b(?:pytest\.main|unittest\.main|TextTestRunner|\w\w+\.test)\(")
_IMPORTS = re.compile(r"import\b|from\b|require\(|print\(|console\.log\(|(?:const|let) \w+ = req")


def verification(command: Command) -> Verification | None:
    """None for a command that checks nothing, such as `ls` or `pip install pytest`."""
    arguments = command.arguments
    found = _by_program(command.path, arguments)
    if "--help" in arguments or (found and not _ONLY_LISTS.isdisjoint(arguments)):
        return _HELP
    if found == TESTS and _skips_tests(command):
        return _COMPILE
    return found


def _skips_tests(command: Command) -> bool:
    pairs = set(zip(command.arguments, command.arguments[1:], strict=False))
    if command.program.startswith("gradle") and ("-x", "test") in pairs:
        return True
    if command.program == "go" and ("-c" in command.arguments or ("-run", "^$") in pairs):
        return True
    return any(map(_SKIPS_TESTS.fullmatch, command.arguments))


def _by_program(path: str, arguments: tuple[str, ...]) -> Verification | None:
    program = base_name(path)
    for names, kind in ((TEST_RUNNERS, TESTS), (LINTERS, _STATIC), (_COMPILERS, _COMPILE)):
        if program in names:
            return kind
    if program in _TASK_RUNNERS:
        return _by_task(program, arguments)
    if PYTHON.fullmatch(program) or program in ("node", "tsx", "ts-node", "java", *SHELLS):
        return _by_script(program, arguments)
    # A bare `test` is the shell's own.
    return TESTS if path != "test" and _TEST_SCRIPT.fullmatch(program[:100]) else None


def _by_task(program: str, arguments: tuple[str, ...]) -> Verification | None:
    tasks = [word[:100].lower() for word in operands(arguments[:20])]
    if not set(tasks).isdisjoint(_TESTING_TASKS.get(program, ())):
        return TESTS
    if program in ("go", "cargo", "dotnet"):
        tasks = tasks[:1]
        if tasks == ["run"]:
            return _SCRIPT
    if tasks and tasks[0] in ("install", "i", "add", "remove", "uninstall", "ls", "list", "view"):
        return None
    named = [
        next((kind for kind, pattern in _TASKS if pattern.fullmatch(task)), None)
        or (TESTS if task in TEST_RUNNERS else _STATIC if task in LINTERS else None)
        for task in tasks
    ]
    return max(filter(None, named), key=lambda kind: kind.strength, default=None)


def _by_script(program: str, arguments: tuple[str, ...]) -> Verification | None:
    if "--test" in arguments or any("junit" in word.lower() for word in arguments[-2:-1]):
        return TESTS
    if program == "java" and not TEST_RUNNERS.isdisjoint(arguments):
        return TESTS
    first = arguments[0] if arguments else ""
    if first in ("--check", "-n") or (program, first) == ("node", "-c"):
        return _COMPILE
    if first in ("-c", "-e", "--eval") and len(arguments) > 1:
        return _by_inline_code(arguments[1])
    for at, word in enumerate(arguments):
        if not word.startswith("-"):
            script = base_name(word)
            if script in _TASK_RUNNERS:
                return _by_task(script, arguments[at + 1 :])
            is_test = script in TEST_RUNNERS or _TEST_SCRIPT.fullmatch(script[:100])
            return TESTS if is_test or _TEST_FILE.search(word[-200:]) else _SCRIPT
    return None


def _by_inline_code(code: str) -> Verification:
    if _RUNS_TESTS_INLINE.search(code):
        return TESTS
    if "ast.parse(" in code or "compile(" in code:
        return _COMPILE
    statements = filter(None, map(str.strip, re.split(r"[;\n]", code)))
    return _IMPORT if all(map(_IMPORTS.match, statements)) else _SCRIPT
