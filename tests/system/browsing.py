"""What a person does in the browser. HOMEGAIT_SCREENSHOTS names a folder for what they saw."""

import os
import re
from itertools import count

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
LAPTOP, TABLET = {"width": 1280, "height": 800}, {"width": 768, "height": 1024}
PHONE = {"width": 375, "height": 667}
_seen, _checked = count(), set()


def sees(page, *words, seconds=10):
    """Find words on a page that meets WCAG 2.2 AA and fits the screen."""
    for one in words:
        expect(page.locator("body")).to_contain_text(one, timeout=1000 * seconds)
    page.wait_for_load_state()
    if folder := os.environ.get("HOMEGAIT_SCREENSHOTS"):
        name = re.sub(r"\W+", "-", words[0])[:30]
        page.screenshot(path=f"{folder}/{next(_seen):02}-{name}.png", full_page=True)
    if words not in _checked:  # several tests pass through the same pages
        assert Axe().run(page, options=WCAG).response["violations"] == []
        _checked.add(words)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def fill(page, fields):
    for label, value in fields.items():
        field = page.get_by_label(label, exact=True)
        if field.evaluate("field => field.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)


def sign_in(page, username, password):
    sees(page, "Sign in")
    fill(page, {"Username": username, "Password": password})
    page.keyboard.press("Enter")
