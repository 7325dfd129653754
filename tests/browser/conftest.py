import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.needs import missing
from tests.support.server import serving

# Chromium's own calls home would be requests to another origin.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    if (program := next(filter(None, map(shutil.which, names)), None)) is None:
        missing("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with serving(f"sqlite:///{tmp_path_factory.mktemp('browser')}/demur.db") as running:
        yield running


@pytest.fixture
def open_tab(browser):
    """Opens a tab that fails the test on any console error or request to another origin."""
    tabs = []

    def open_tab(origin, **options):
        tab = browser.new_page(base_url=origin, **options)
        tab.faults = []
        tab.on(
            "console", lambda message: message.type == "error" and tab.faults.append(message.text)
        )
        tab.on("pageerror", lambda error: tab.faults.append(str(error)))
        own = (f"{origin}/", "data:", "blob:")
        tab.on(
            "request", lambda request: request.url.startswith(own) or tab.faults.append(request.url)
        )
        tabs.append(tab)
        return tab

    yield open_tab
    for tab in tabs:
        tab.context.close()
    assert [fault for tab in tabs for fault in tab.faults] == []


@pytest.fixture
def project(request):
    """Each test has a project of its own on the shared server."""
    return re.sub(r"\W", "_", request.node.name)


@pytest.fixture
def api(shared_server, project):
    def in_project(request):
        request.url = request.url.copy_set_param("project", project)

    api = shared_server.api(event_hooks={"request": [in_project]})
    api.post("/projects", {"name": project})
    return api


@pytest.fixture
def visit(shared_server, open_tab, project):
    def visit(path, **options):
        tab = open_tab(shared_server.url, **options)
        tab.goto(f"{path}{'&' if '?' in path else '?'}project={project}")
        return tab

    return visit
