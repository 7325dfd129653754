import json
import socket

import pytest

from demur.cli import main
from tests.support.api import refusal
from tests.support.server import free_port, serving

GOLDEN = "prompt;label\nCan I pay in gold?;1\n".encode("utf-16")


@pytest.fixture(params=["--database", "--server"])
def where(request, server, database):
    return [request.param, database if request.param == "--database" else server.url]


def test_import_and_report_do_the_same_on_a_database_and_on_a_server(
    demur, server, where, tmp_path
):
    api = server.api()
    api.add_runs(refusal("a", agent="web chat"), refusal("b", agent="other"))
    (tmp_path / "golden.csv").write_bytes(GOLDEN)
    command = ["golden", "import", "golden.csv", "--set", "faq", *where]

    unclear = demur(*command)
    assert (unclear.exit_code, unclear.stdout) == (2, "")
    assert "line 2, label: 1 is ambiguous" in unclear.stderr
    assert "1 item added" in demur(*command, "--map", "should_refuse=label").stdout

    as_json = demur("report", "--json", *where, env={"DEMUR_AGENT": "web chat"})
    assert json.loads(as_json.stdout) == api.metrics(agent="web chat")
    assert "Healthy: 2 of 2 refusals were right (100%" in demur("report", *where).stdout


def test_a_command_creates_its_database(demur, tmp_path):
    assert demur("report").stdout.startswith("No data")
    assert (tmp_path / "demur.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "--database", "mysql://x"], "must be sqlite:///"),
        (["report", "--database", "sqlite:///."], "The database cannot be used"),
        (["report", "--from", "soon"], "RFC 3339"),
        (["report", "--project", "typo"], "no project named 'typo'"),
        (["golden", "import", "missing.csv", "--set", "a"], "No such file"),
    ],
)
def test_bad_usage_exits_2_with_the_cause(demur, arguments, message):
    result = demur(*arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_a_server_that_is_down_exits_2(demur):
    result = demur("report", "--server", f"http://127.0.0.1:{free_port()}")
    assert (result.exit_code, "cannot be reached" in result.stderr) == (2, True)


def test_a_port_that_is_taken_exits_2(demur):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = demur("serve", "--port", taken.getsockname()[1])
    assert (result.exit_code, "Try another --port" in result.stderr) == (2, True)


def commands(group=main):
    for command in group.commands.values():
        yield from commands(command) if hasattr(command, "commands") else [command]


def test_every_option_is_also_a_variable():
    options = [p for command in commands() for p in command.params if p.param_type_name == "option"]
    assert options
    for option in options:
        assert option.envvar == "DEMUR" + option.opts[0][1:].replace("-", "_").upper()


def test_the_demo_is_marked_tells_its_story_and_leaves_the_real_database_alone(sqlite, tmp_path):
    with serving(sqlite, "--demo") as server:
        api = server.api()
        assert "Every run and label here is invented" in api.page("/")
        assert len(api.points(source="live")) == 90
        versions = ("v2", "v3", "v4")
        health = [
            api.metrics(source="live", prompt_version=v)["health"]["status"] for v in versions
        ]
        assert health == ["healthy", "too_aggressive", "healthy"]
        assert "Right to refuse (true)" in api.page("/review")
    assert [path.name for path in tmp_path.iterdir()] == ["demur-demo.db"]
