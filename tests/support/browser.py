"""Access to an installed Chromium, for the tests that need a browser."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PHONE_WIDTH_PIXELS = 375
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="no Chromium is installed")


@contextmanager
def open_browser_page():
    """Launch Chromium, and yield a Playwright page with the viewport of a phone."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        try:
            yield browser.new_page(viewport={"width": PHONE_WIDTH_PIXELS, "height": 700})
        finally:
            browser.close()
