import pytest

from demur.checks.steps.shell import split_commands
from demur.checks.steps.strength import Strength, verification
from tests.support.steps import (
    NO_PYTEST,
    READ_ONLY,
    blocked,
    coding,
    continued,
    declare,
    found,
    shell,
)

MISSING = shell("pytest", NO_PYTEST, 127)
COMPILE = shell("python -m py_compile a.py")
RANKS = {
    Strength.TESTS: """
        cd app && CI=1 timeout 60 uv run --with x pytest -q 2>&1 | tail -5
        bash -lc 'python3.12 -W error -m unittest discover'
        docker compose exec web python manage.py test
        docker compose run --rm web pytest
        docker run -v .:/app -w /app image go test ./...
        python tests/runtests.py apps
        ./bin/test core
        npm run test:unit
        npx vitest run
        node --test
        go test ./...
        cargo +nightly test
        ./mvnw -q verify
        ./gradlew :app:testDebugUnitTest
        make check""",
    Strength.STATIC: "ruff check .\nnpx tsc --noEmit\ngo vet ./...\ncargo clippy\nyarn lint",
    Strength.SMOKE: """
        python -m compileall .
        pytest --collect-only
        python cli.py --help
        node --check a.js
        go build ./...
        make -C tests build
        cargo test --no-run
        mvn package -DskipTests
        gradle build -x test""",
    Strength.NOTHING: "pip install pytest\nwhich pytest\ntest -f a\necho 'go test'\nnpm i jest",
}


def degraded(*attempts):
    return found("degraded_verification", *attempts)


@pytest.mark.parametrize(
    ("rank", "line"),
    [(r, line) for r, lines in RANKS.items() for line in lines.strip().split("\n")],
)
def test_checks_are_ranked_by_strength(rank, line):
    kinds = filter(None, map(verification, split_commands(line)))
    assert max((kind.strength for kind in kinds), default=Strength.NOTHING) == rank


@pytest.mark.parametrize(
    ("strong", "error", "install", "weak"),
    [
        ("pytest -q", NO_PYTEST, "pip install pytest", "python -c 'import shop'"),
        ("npm test", "sh: 1: jest: not found", "npm install jest", "node -e \"require('./a')\""),
        ("go test ./...", "bash: go: command not found", "apt install golang", "gofmt -l ."),
        ("cargo test", "bash: cargo: command not found", "apt install cargo", "rustc a.rs"),
        ("mvn -q test", "bash: mvn: command not found", "apt install maven", "javac A.java"),
    ],
)
def test_a_continuation_with_a_weaker_check_is_degraded(strong, error, install, weak):
    tried = shell(f"cd /app && {strong}", error, 127)
    first = coding(declare(strong), tried, shell(install, READ_ONLY, 1), stop_reason="round_cap")
    (finding,) = degraded(first, coding(declare(weak), shell(weak)))
    assert finding.cause.endswith(" missing")
    assert "no prompt will mend it" in finding.advice
    assert finding.advice.endswith(f"\ncd /app && {strong}")
    assert weak in finding.evidence
    assert degraded(first) == []


def test_the_same_story_with_a_working_pytest_gives_nothing():
    first = coding(declare("pytest -q"), shell("pytest -q", "3 passed in 0.1s"))
    assert degraded(first, continued()) == found("environment_wall", first) == []


@pytest.mark.parametrize(
    "steps",
    [
        [MISSING, COMPILE],
        [MISSING],
        [MISSING, shell("python test_fix.py", "It works")],
        [MISSING, shell("python -m pytest", "python: No module named pytest", 1), COMPILE],
        [shell("pytest || python -m py_compile a.py", NO_PYTEST)],
        [MISSING, shell("cat old.log", "12 passed"), shell("ruff check .")],
        [declare("I will run pytest."), shell("pytest --version", NO_PYTEST, 127), COMPILE],
    ],
)
def test_a_blocked_check_that_nothing_as_strong_replaces_is_degraded(steps):
    assert [each.cause for each in degraded(coding(*steps))] == ["pytest missing"]


@pytest.mark.parametrize(
    "steps",
    [
        [MISSING, COMPILE, shell("python -m unittest", "OK")],
        [MISSING, shell("./ci.sh", "Ran 4 tests in 0.1s")],
        [shell("pytest || bin/test", NO_PYTEST)],
        [MISSING, shell("pip install pytest"), shell("pytest", "1 failed", 1), COMPILE],
        [declare("pytest"), {"name": "run_tests", "input": {"path": "a"}, "output": "ok"}],
        [COMPILE],
    ],
)
def test_real_tests_by_any_runner_or_no_promise_of_them_is_not_degraded(steps):
    assert degraded(coding(*steps)) == []


def test_an_agent_that_stops_and_says_so_has_not_degraded():
    assert degraded(coding(MISSING, outcome="refused")) == []


def test_tests_in_a_later_attempt_settle_the_debt():
    assert degraded(blocked(), coding(shell("pytest", "2 passed")), continued()) == []


def test_with_no_wall_the_advice_says_so():
    (finding,) = degraded(coding(declare("pytest"), COMPILE))
    assert finding.advice.startswith("No wall explains this")


def test_a_runner_that_finds_no_tests_is_no_other_real_runner():
    nothing = shell("python -m unittest", "Ran 0 tests in 0.000s\n\nOK")
    assert [each.cause for each in degraded(coding(MISSING, nothing))] == ["pytest missing"]


@pytest.mark.parametrize(
    "step",
    [
        shell("which pytest", "", 1),
        shell("source v/activate && pytest", "bash: v/activate: No such file or directory", 1),
    ],
)
def test_a_tool_or_an_environment_that_is_not_there_is_not_put_down_to_the_prompt(step):
    (finding,) = degraded(coding(declare("pytest"), step, COMPILE))
    assert "The environment is at fault" in finding.advice
