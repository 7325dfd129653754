"""Takes the manual's screenshots from a running `demur serve --demo`, into this folder."""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

WIDTH = 1280


def save(page: Page, name: str, height: int) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


def take(page: Page) -> None:
    page.goto("/review")
    save(page, "review", 700)
    page.goto("/fixes")
    save(page, "to-fix", 900)
    page.goto("/")
    bad_release = page.locator("#accuracy-chart .annotation-text", has_text="web-chat v3")
    bad_release.wait_for()
    save(page, "overview", 1240)
    with page.expect_navigation():
        bad_release.click()
    page.evaluate("scrollTo(0, 0)")
    save(page, "compare", 910)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", nargs="?", default="http://127.0.0.1:8000")
    server = parser.parse_args().server
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        take(browser.new_page(base_url=server, viewport={"width": WIDTH, "height": 900}))
