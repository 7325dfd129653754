"""What in the environment stopped a command."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.checks.steps.calls import Call
from demur.checks.steps.shell import SHELLS, Command, base_name
from demur.checks.steps.strength import LINTERS, TEST_RUNNERS, Strength, verification


@dataclass(frozen=True)
class Wall:
    cause: str
    # The words that show it.
    sign: str
    remedy: str
    # The program that is missing, if one is.
    program: str | None = None


ROUND_CAP = Wall(
    "round cap reached",
    "The run was stopped at its limit on rounds.",
    "Remove whatever the agent spent its rounds on, or raise the limit.",
)
_CAPS = frozenset("roundcap maxturns maxsteps maxiterations maxrounds limitsexceeded".split())
_PRINTERS = frozenset(
    "cat head tail less more nl sed awk grep egrep rg ag git diff jq strings bat tac "
    "journalctl".split()
)
_BYSTANDERS = frozenset("cd echo printf ls find wc sort uniq cut tee true pwd export".split())
_PASSIVE = _PRINTERS | _BYSTANDERS
_INSTALLERS = {
    **dict.fromkeys(("pip", "pipx", "conda", "mamba", "apt", "apt-get", "yum"), ("install",)),
    **dict.fromkeys(("dnf", "brew", "gem", "cargo", "go"), ("install",)),
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun"), ("install", "i", "add", "ci")),
    **dict.fromkeys(("uv", "poetry", "apk", "rustup"), ("install", "add")),
}
_TOOLS = TEST_RUNNERS | LINTERS | {"pip", "coverage", "hypothesis", "ts-jest", "typescript"}

_NAME = r"(?P<name>[\w./@+-]{1,100})"
_MISSING_PROGRAM = [
    re.compile(pattern)
    for pattern in (
        rf"(?:[Cc]ommand not found|^fish: Unknown command): {_NAME}",
        rf"Command ['\"]{_NAME}['\"] not found",
        rf"(?:^|: ){_NAME}: [Cc]ommand not found",
        rf"^\S*sh: (?:line )?(?:\d+: )?{_NAME}: not found",
        rf"^(?:env|make(?:\[\d+\])?): ['‘]?{_NAME}['’]?: No such file",
        rf"failed to run command ['‘]{_NAME}",
        rf"'{_NAME}' is not recognized as",
        rf"\"{_NAME}\": executable file not found",
        rf"(?:no such (?:sub)?command:|Failed to spawn:|linker) `{_NAME}`",
        r"(?P<name>JAVA_HOME) is not set",
    )
]
_NO_SUCH_PATH = re.compile(r"^\S*sh: (?:line )?(?:\d+: )?(?P<path>\S+): No such file")
_MISSING_MODULE = re.compile(rf"(?:No module named|Cannot find (?:module|package)) '?{_NAME}")
_REFUSALS = (
    (
        re.compile(r"read-only file ?system|\bEROFS\b", re.IGNORECASE),
        "read-only file system",
        "Give the agent a writable path, or put what it needs into the image.",
    ),
    (
        re.compile(r"permission denied|operation not permitted|\bEACCES\b", re.IGNORECASE),
        "permission denied",
        "Give the agent's user the right to read, write or execute that path.",
    ),
    (
        re.compile(
            r"could(?: not|n't) resolve (?:host|proxy)|temporary failure (?:in name res|resolving)"
            r"|network is unreachable|name or service not known|no such host|no route to host"
            r"|\bENOTFOUND\b|\bEAI_AGAIN\b|\bENETUNREACH\b|UnknownHostException|unknown host",
            re.IGNORECASE,
        ),
        "no network",
        "Put what the agent needs into the image, or let it reach a mirror.",
    ),
)
# Only lines with one of these are read closely.
_ERROR_KEYWORDS = re.compile(
    r"not found|no such|not recognized|failed to|not set|no module|cannot find|read-only|erofs"
    r"|denied|not permitted|eacces|resol|unreach|not known|no route|enotfound|eai_again|unknown",
    re.IGNORECASE,
)
_QUOTED_CODE = re.compile(r"E  |>|[+-]|\d+[:\t]|assert|raise |print\(|#|WARNING: The directory")
_TEST_REPORT = re.compile(
    r"(?<!\d)\d{1,9} (?:passed|failed|passing|failing)\b|^Ran [1-9]\d* tests? in|^test result: "
    r"|^--- (?:PASS|FAIL)|^ok {1,8}\t?\S+\s+(?:[\d.]+s|\(cached\))|Tests run: [1-9]"
    r"|\d tests? completed|^# (?:pass|fail) \d|^(?:FAILED|FAIL:) \S*test",
    re.MULTILINE,
)
_EMPTY_REPORT = re.compile(r"^Ran 0 tests in|^(?:=+ )?no tests ran in|^No tests found", re.M)
_LONGEST_LINE = 600


def round_cap(stop_reason: str | None) -> Wall | None:
    return ROUND_CAP if re.sub(r"[\W_]", "", stop_reason or "").lower() in _CAPS else None


def installation(call: Call) -> Wall | None:
    for command in call.commands:
        tool = command.program.rstrip("0123456789.")
        verbs = command.operands[: 2 if tool in ("uv", "rustup") else 1]
        is_bare_yarn = tool == "yarn" and not command.arguments
        if is_bare_yarn or not set(verbs).isdisjoint(_INSTALLERS.get(tool, ())):
            return Wall(
                f"{tool.removesuffix('-get')} install mid-run",
                "The agent had to install something itself.",
                "Install it in the image, so that no run spends rounds on it.",
            )
    return None


def placeholder(call: Call) -> Wall | None:
    left = next((each.placeholder for each in call.commands if each.placeholder), None)
    if left is None:
        return None
    remedy = "Fill it in where the command comes from: the task, the template or the settings."
    return Wall("unresolved placeholder", f"{left} was never filled in.", remedy)


def shows_tests(call: Call) -> bool:
    """Whether the output is a test runner's report, whatever command started it."""
    acts = any(each.program not in _PASSIVE for each in call.commands)
    tests = any(
        (kind := verification(c)) and kind.strength == Strength.TESTS for c in call.commands
    )
    return acts and (tests or not _prints_a_file(call)) and bool(_TEST_REPORT.search(call.output))


def found_no_tests(call: Call) -> bool:
    """A runner that started and collected nothing has proved nothing."""
    return bool(_EMPTY_REPORT.search(call.output)) and not _TEST_REPORT.search(call.output)


def blocking_walls(call: Call, tests_ran: bool) -> list[Wall]:
    found = {wall.cause: wall for wall in reversed(list(_in_output(call, tests_ran)))}
    walls = [*filter(None, [placeholder(call)]), *reversed(found.values())]
    if not walls and (tool := _missing_by_probe(call)):
        return [_missing(tool, f"`{call.line[:200]}` found nothing.")]
    if not walls and not tests_ran and call.exit_code in (126, 127) and call.commands:
        culprit = next((c for c in call.commands if c.program not in _BYSTANDERS), call.commands[0])
        sign = f"It exited with {call.exit_code}. {call.output.strip()[:200]}".strip()
        if call.exit_code == 126:
            return [Wall(_REFUSALS[1][1], sign, _REFUSALS[1][2])]
        return [_missing(culprit.program, sign)]
    return walls


def _missing_by_probe(call: Call) -> str | None:
    match [each for each in call.commands if each.program != "cd"]:
        case [Command("which", (tool,)) | Command("command", ("-v", tool))]:
            return tool if tool in _TOOLS and call.exit_code == 1 else None
    return None


def names(command: Command) -> set[str]:
    return {command.program, *command.wrappers}


def _in_output(call: Call, tests_ran: bool) -> Iterator[Wall]:
    """Unless the whole output is an error, only lines from the step's own programs count."""
    if not call.commands and not call.exit_code:
        return
    if call.exit_code == 0 and all(each.joint in ("", "&&") for each in call.commands):
        return
    if tests_ran and sum(each.program not in _PASSIVE for each in call.commands) == 1:
        return
    own = {name for command in call.commands for name in names(command)}
    speakers = own | SHELLS
    is_failure = not tests_ran and _is_failure(call)
    for line in call.output.splitlines():
        line = line.strip()[:_LONGEST_LINE]
        if not _ERROR_KEYWORDS.search(line) or _QUOTED_CODE.match(line):
            continue
        if path := _missing_path(line, call):
            yield _missing(path, line)
        elif program := _missing_program(line):
            if is_failure or program in own:
                yield _missing(program, line)
        elif is_failure or (
            call.exit_code and not tests_ran and base_name(line.partition(":")[0]) in speakers
        ):
            for pattern, cause, remedy in _REFUSALS:
                if pattern.search(line):
                    yield Wall(cause, line, remedy)
                    break


def _is_failure(call: Call) -> bool:
    if not call.commands:
        return bool(call.exit_code)
    if all(each.program in _PASSIVE for each in call.commands):
        fetches = any(_fetches(each) for each in call.commands)
        return fetches and call.exit_code != 0
    return not _prints_a_file(call)


def _fetches(command: Command) -> bool:
    verbs = {"clone", "fetch", "pull", "push"}
    return command.program == "git" and not verbs.isdisjoint(command.arguments[:3])


def _prints_a_file(call: Call) -> bool:
    """After a pipe, or with nothing to read, such a program only passes text along."""
    return any(
        each.program in _PRINTERS
        and each.joint != "|"
        and each.arguments
        and each.arguments[0] != "-i"
        and not _fetches(each)
        for each in call.commands
    )


def _missing_path(line: str, call: Call) -> str | None:
    """A missing input file gives the same message, so the path must be that of a program."""
    if not (found := _NO_SUCH_PATH.search(line)):
        return None
    path = found["path"]
    for each in call.commands:
        if each.path in ("source", ".") and each.arguments[:1] == (path,):
            return path
        if path == each.path or base_name(path) in each.wrappers:
            return base_name(path)
    return None


def _missing_program(line: str) -> str | None:
    if module := _MISSING_MODULE.search(line):
        # Any other module may be the code's own, and then its absence is a bug.
        name = module["name"].rstrip(".")
        parts = name.split("/")
        tool = next((part for part in parts if part in _TOOLS), None)
        is_own = name.startswith(".") and "node_modules" not in parts
        return name if name.startswith("pytest_") else None if is_own else tool
    for pattern in _MISSING_PROGRAM:
        if found := pattern.search(line):
            return base_name(found["name"])
    return None


def _missing(program: str, sign: str) -> Wall:
    program = program[:60]
    remedy = (
        f"Provide {program} in the agent's image, where its user, PATH and interpreter find it."
    )
    return Wall(f"{program} missing", sign, remedy, program)
