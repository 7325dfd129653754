"""The manual must name all that is public, and its examples must work."""

import json
import re

import pytest

from demur.cli import main
from demur.rules.filters import PUBLIC_NAMES
from demur.runs.posted import PostedRun
from demur.server import create_app
from demur.settings import Settings
from tests.support.api import ok
from tests.support.needs import ROOT


def doc(name):
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


def example(name):
    return json.loads(re.search(r"```json\n(.*?)```", doc(name), re.DOTALL)[1])


def command_names(group=main, prefix="demur"):
    for name, command in group.commands.items():
        full = f"{prefix} {name}"
        yield from command_names(command, full) if hasattr(command, "commands") else [full]


def test_every_route_command_and_setting_is_in_the_reference():
    routes = [
        f"`{method.upper()} {path.removeprefix('/api/v1')}`"
        for path, methods in create_app().openapi()["paths"].items()
        for method in methods
    ]
    settings = [f"`DEMUR_{name.upper()}`" for name in Settings.model_fields]
    assert [n for n in [*routes, *settings, *command_names()] if n not in doc("reference")] == []


def test_every_field_and_filter_is_documented():
    assert [
        n for n in [*PostedRun.model_fields, *PUBLIC_NAMES] if f"`{n}`" not in doc("runs")
    ] == []


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_examples_are_accepted(api):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    ok(api.post("/runs", content=re.search(r"-d '(.*?)'", readme, re.DOTALL)[1]))
    ok(api.post("/runs", example("runs")))
    ok(api.post("/golden-sets/main/items", example("golden-sets")))
    ok(api.post("/runs/r-1/labels", example("review")))
    assert (api.metrics()["runs"], api.verdicts()) == (2, {"true_refusal": 1})


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [p.name for p in ROOT.glob("docs/*.md") if f"(docs/{p.name})" not in readme] == []


def test_every_file_that_the_developers_page_names_exists():
    paths = re.findall(r"`(\w+/[\w/]*(?:\.\w+)?)`", doc("development"))
    assert paths
    assert [
        p for p in paths if not (ROOT / p).exists() and not (ROOT / "app/demur" / p).exists()
    ] == []
