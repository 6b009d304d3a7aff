"""Fixtures for Chromium and its pages. Only this directory imports Playwright."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright
from support.chromium import launch_chromium


@pytest.fixture(scope="session")
def browser():
    with ExitStack() as stack:
        try:
            playwright = stack.enter_context(sync_playwright())
        except Exception as error:  # Playwright raises nothing narrower.
            pytest.skip(f"Playwright cannot start here, as under Wine 8: {error}")
        yield stack.enter_context(launch_chromium(playwright))


@pytest.fixture
def new_page(browser, url):
    """Return a factory of isolated pages. A JavaScript or CSP error fails the test."""
    contexts, errors = [], []

    def new_page(**options):
        context = browser.new_context(**{"base_url": url} | options)
        context.set_default_timeout(10_000)
        context.on("weberror", lambda error: errors.append(error.error))
        context.on(
            "console",
            lambda message: (
                "Content Security" in message.text and errors.append(message.text)
            ),
        )
        contexts.append(context)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    """The play page of a new game, with JavaScript."""
    page = new_page()
    page.goto("/play")
    return page


@pytest.fixture(params=[True, False], ids=["js", "no js"])
def page_with_and_without_js(new_page, request):
    """The play page of a new game, once with JavaScript and once without."""
    page = new_page(java_script_enabled=request.param)
    page.goto("/play")
    return page
