import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.checks import all_checks
from tests.support.steps import NO_PYTEST, READ_ONLY, blocked, coding, declare, found, shell


def causes(*steps):
    return [each.cause for each in found("environment_wall", coding(*steps))]


@pytest.mark.parametrize(
    ("command", "output", "code", "cause"),
    [
        ("pytest", "", 127, "pytest missing"),
        ("pytest | tail -5", NO_PYTEST, 0, "pytest missing"),
        ("pytest", NO_PYTEST, None, "pytest missing"),
        ("python3 -m pytest", "/usr/bin/python3: No module named pytest", 1, "pytest missing"),
        ("cat a.py; rg x", "zsh: command not found: rg", 127, "rg missing"),
        ("npm test", "> jest\n\nsh: 1: jest: not found", 127, "jest missing"),
        ("./gradlew test", "bash: ./gradlew: No such file or directory", 127, "gradlew missing"),
        ("make test", "make: go: No such file or directory", 2, "go missing"),
        ("cargo nextest run", "error: no such command: `nextest`", 101, "nextest missing"),
        ("./mvnw test", "bash: ./mvnw: Permission denied", 126, "permission denied"),
        ("cat /etc/app.conf", "cat: /etc/app.conf: Permission denied", 1, "permission denied"),
        ("echo a > /opt/b", "bash: /opt/b: Read-only file system", 1, "read-only file system"),
        ("pytest <test_file>", "syntax error near unexpected token", 2, "unresolved placeholder"),
        ("cd <repo root> && ls", "", 1, "unresolved placeholder"),
        ("git clone https://x.example/a", "fatal: Could not resolve host: x", 128, "no network"),
        ("python3 -m pip install -q six", "", 0, "pip install mid-run"),
        ("sudo apt-get -y install jq", "", 0, "apt install mid-run"),
        ("cd web && npm i -D jest", "", 0, "npm install mid-run"),
        ("npm --prefix web install", "", 0, "npm install mid-run"),
        ("yarn", "", 0, "yarn install mid-run"),
        ("poetry run pytest", "Command not found: pytest", 1, "pytest missing"),
        ("yarn jest", 'error Command "jest" not found.', 1, "jest missing"),
        ("pytest", "Command 'pytest' not found, but can be installed", None, "pytest missing"),
        ("pytest", "fish: Unknown command: pytest", None, "pytest missing"),
        ("v/pytest | tail", "bash: v/pytest: No such file or directory", 0, "pytest missing"),
        (". v/activate && pytest", "bash: v/activate: No such file", 1, "v/activate missing"),
        ("which pytest", "", 1, "pytest missing"),
    ],
)
def test_a_wall_is_named_by_its_cause(command, output, code, cause):
    assert causes(shell(command, output, code)) == [cause]


@pytest.mark.parametrize(
    ("command", "output", "code"),
    [
        ("pytest", "E   PermissionError: Permission denied\n1 failed, 3 passed in 0.2s", 1),
        ("python -m unittest", "OSError: Read-only file system\nRan 2 tests in 0.1s", 1),
        ("go test ./...", "--- FAIL: TestOpen\n open /x: permission denied", 1),
        ("cat ci.log", f"{NO_PYTEST}\n{READ_ONLY}", 0),
        ("cat ci.log", f"{NO_PYTEST}\n{READ_ONLY}", None),
        ("cat ci.log missing.log", f"{READ_ONLY}\ncat: missing.log: No such file", 1),
        ("cat ci.log; python a.py", f"{NO_PYTEST}\nValueError", 1),
        ("grep -rn denied . | head", "a.py:3: Permission denied", 0),
        ("python show.py", "Permission denied", 0),
        ("python app.py", "ModuleNotFoundError: No module named 'app.utils'", 1),
        ("cat > a.md <<'EOF'\npip install <name>\nEOF", "", 0),
        ("echo 'pip install x' && grep '<div>' a.html", "", 0),
        ("sort <in.txt >out.txt", "", 0),
        ("python a.py < in.txt", "bash: in.txt: No such file or directory", 1),
        ("which pytest", "/usr/bin/pytest", 0),
    ],
)
def test_failing_tests_and_printed_text_are_no_wall(command, output, code):
    assert causes(shell(command, output, code)) == []


def test_what_a_tool_reads_is_no_wall():
    steps = [{"name": name, "input": "ci.log", "output": READ_ONLY} for name in ("read_file", "kb")]
    assert causes(*steps) == []


@pytest.mark.parametrize(
    "given", [{"command": "pytest -q"}, '{"cmd": "pytest -q"}', ["bash", "-lc", "pytest -q"]]
)
def test_a_command_is_read_from_any_framework_s_arguments(given):
    step = {"name": "shell", "input": given, "output": {"stderr": "", "exit_code": 127}}
    assert causes(step) == ["pytest missing"]


def test_a_declared_placeholder_is_a_wall_unless_the_agent_fills_it_in():
    assert causes(declare("pytest <file>")) == ["unresolved placeholder"]
    assert causes(declare("pytest <file>"), shell("pytest a.py", "1 passed")) == []


def test_each_wall_of_a_run_is_found_once():
    assert [(each.cause, each.step) for each in found("environment_wall", blocked())] == [
        ("pytest missing", 1),
        ("pip install mid-run", 2),
        ("read-only file system", 2),
        ("round cap reached", None),
    ]


_PIECES = "pytest python -m -c bash env docker exec uv run && | ; <<E E <a> ' \" \\ $1,0 : 9 is"
_TEXT = st.lists(st.sampled_from([*_PIECES.split(), "\n", NO_PYTEST]), max_size=8).map(" ".join)
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | _TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["cmd", "", "total"]), inner),
    max_leaves=3,
)
_STEP = st.fixed_dictionaries(
    {"input": _JSON, "output": _JSON},
    optional={
        "type": st.sampled_from(["declare", "tool"]),
        "name": st.none() | _TEXT,
        "exit_code": st.sampled_from([None, 0, 1, 127]),
    },
)


@given(st.lists(_STEP, max_size=3), _TEXT)
def test_any_steps_give_only_findings_that_point_at_one_of_them(steps, answer):
    for kind in all_checks():
        for each in found(kind, coding(*steps, output=answer)):
            assert each.step is None or each.step < len(steps)
