"""Driving the screens in a browser."""

from playwright.sync_api import expect


def shown_run(tab):
    return tab.locator(".case").get_attribute("data-run")


def press(tab, key):
    """Press a key that saves something, and wait for the screen that comes of it."""
    tab.evaluate("document.querySelector('#tally').dataset.stale = ''")
    tab.keyboard.press(key)
    expect(tab.locator("#tally:not([data-stale])")).to_be_attached()


def plotted(tab, chart="accuracy-chart"):
    tab.wait_for_selector(f"#{chart} .scatterlayer .point")
    return tab.locator(f"#{chart}").evaluate("chart => chart.data.at(-1).y")
