import json
import re
import shlex

import httpx2
import pytest

from tests.support.api import item, refusal
from tests.support.needs import ROOT


@pytest.fixture
def kind():
    return "sqlite"


@pytest.fixture
def filled(api, monkeypatch):
    """The command reaches this demur by its database or, as if over the network, by --server."""
    api.add_items(item("g-1"))
    api.add_runs(refusal("r-1", "退款?", agent="support"), refusal("r-2"))
    api.label("r-1", "true_refusal")
    monkeypatch.setenv("DEMUR_DATABASE", api.http.app.state.settings.database)
    monkeypatch.setattr(
        httpx2, "stream", lambda *args, timeout, **rest: api.http.stream(*args, **rest)
    )


def test_the_manuals_commands_write_the_same_from_a_database_and_a_server(demur, filled, tmp_path):
    manual = (ROOT / "docs" / "export.md").read_text(encoding="utf-8")
    written = []
    for command in re.findall(r"(?m)^demur (export .*)", manual):
        both = []
        for where in ([], ["--server", "http://localhost"]):
            result = demur(*shlex.split(command), *where)
            assert result.exit_code == 0, result.output
            both.append(result.stdout_bytes or (tmp_path / command.split()[-1]).read_bytes())
        assert both[0] == both[1]
        written.append(both[0].decode().splitlines())
    everything, refusals, labels, weeks, golden = written
    kinds = [json.loads(line)["type"] for line in everything]
    assert kinds == ["project", "golden_item", "run", "run", "label"]
    assert [len(table) for table in (refusals, labels, weeks, golden)] == [2, 2, 2, 2]
    assert refusals[1].startswith('"r-1","退款?"')


@pytest.mark.parametrize("where", [[], ["--server", "http://localhost"]])
def test_an_export_that_fails_leaves_the_earlier_file(demur, filled, tmp_path, where):
    (tmp_path / "runs.csv").write_text("earlier")
    result = demur("export", "-o", "runs.csv", "--project", "nowhere", *where)
    assert (result.exit_code, "no project named 'nowhere'" in result.output) == (2, True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [
        ("runs.csv", "earlier")
    ]


def test_a_golden_export_needs_a_set(demur):
    result = demur("export", "golden")
    assert (result.exit_code, "--set NAME" in result.output) == (2, True)
