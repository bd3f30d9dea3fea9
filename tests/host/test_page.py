# SPDX-License-Identifier: GPL-2.0
"""Uses the page of a trace in Chromium, as a reader would. Screenshots go to build/screenshots."""
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from journal import provcap
from machine import BUILD, TOP

pytestmark = pytest.mark.xdist_group("browser")
DEMO, ODD, REAL_BUILD = (Path(__file__).parent / f"journal-{name}"
                         for name in ("v1", "odd", "build"))
SCENARIOS = TOP / "tests/story/journals"
PHP = SCENARIOS / "php", "--backward", "/srv/out/loot"
MARKUP = '"><img src=x onerror=alert(1)>&lt;'


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in ["headless", "no-sandbox", "disable-gpu", "disable-dev-shm-usage",
                 "disable-background-networking", "host-resolver-rules=MAP * ~NOTFOUND",
                 "window-size=1400,900"]:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        yield browser


class Page:
    def __init__(self, browser):
        self.browser = browser

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def __getitem__(self, selector):
        return self.all(selector)[0]

    def box(self, text):
        return next(box for box in self.all(".node") if text in box.get_attribute("textContent"))

    def search(self, text):
        self["#search"].send_keys(Keys.CONTROL, "a")
        self["#search"].send_keys(text)
        return self["#matches"].text

    def card_says(self, text):
        return WebDriverWait(self.browser, 20).until(
            lambda _: any(text in card.text for card in self.all(".card:target")))


@pytest.fixture
def show(browser, tmp_path, request):
    def open_page(*question, width=1400, scripts=True):
        (tmp_path / "page.html").write_text(provcap("trace", *question, "-f", "html").stdout)
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": width < 500})
        browser.get((tmp_path / "page.html").as_uri())
        return Page(browser)

    yield open_page
    (BUILD / "screenshots").mkdir(exist_ok=True)
    browser.save_screenshot(str(BUILD / "screenshots" / f"{request.node.name}.png"))
    assert browser.get_log("browser") == []


@pytest.mark.parametrize("width", [1400, 390])
def test_page_opens_with_the_story_and_a_readable_picture(show, browser, width):
    page = show(*PHP, width=width)
    assert browser.title == page["h1"].text == "Where /srv/out/loot came from"
    assert "It came from 203.0.113.5 through /usr/sbin/nginx" in page["#summary"].text
    assert "The journal of shop covers" in page["#notes"].text and not page.all(".warning")
    times = [each.text for each in page.all("#timeline time")]
    assert times == sorted(times) and "203.0.113.5" in page["#timeline li"].text
    assert min(text.rect["height"] for text in page.all("#picture text")) >= 11
    frame, target = page["#picture"].rect, page["#n0"].rect
    assert frame["y"] < target["y"] < frame["y"] + frame["height"]
    assert page["h1"].rect["width"] > 300
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_possible_set_is_shown_on_request(show):
    page = show(*PHP)
    assert "198.51.100." not in page["body"].text
    assert "Only possible: " in page.search("198.51.100.")
    page["#matches a"].click()
    assert "198.51.100." in page["#possible pre"].text


def test_mouse_drags_and_zooms_and_a_drag_opens_no_card(show, browser):
    page = show(*PHP)
    target = page["#n0"]
    width = target.rect["width"]
    page["#in"].click()
    assert target.rect["width"] == pytest.approx(width * 1.25, abs=2)
    page["#out"].click()
    ActionChains(browser).scroll_to_element(target).perform()
    top = target.rect["y"]
    ActionChains(browser).drag_and_drop_by_offset(target, 0, 20).perform()
    assert target.rect["y"] == pytest.approx(top + 20, abs=2) and not page.all(".card:target")
    page["#fit"].click()
    assert page["#picture svg"].rect["height"] <= page["#picture"].rect["height"]


def test_finger_pinches(show, browser):
    show(*PHP, width=390)
    assert browser.execute_script(
        "return getComputedStyle(document.getElementById('picture')).touchAction") == "auto"
    browser.execute_cdp_cmd("Input.synthesizePinchGesture", {"x": 200, "y": 400, "scaleFactor": 2})
    assert browser.execute_script("return visualViewport.scale") > 1.5


def test_keyboard_reaches_a_box(show, browser):
    page = show(*PHP)
    page["#actual"].send_keys(Keys.TAB)
    ActionChains(browser).send_keys(Keys.TAB, Keys.ENTER).perform()
    page.card_says("/srv/out/loot")
    ActionChains(browser).send_keys(Keys.TAB, Keys.TAB, Keys.ENTER).perform()
    page.card_says("tee /srv/out/loot (pid")
    ActionChains(browser).send_keys(Keys.ESCAPE).perform()
    assert not page.all(".card:target")


def test_card_has_the_recorded_command_and_search_finds_all_that_it_shows(show):
    page = show(DEMO, "--backward", "/home/demo/tool/setup.sh", "--possible")
    page.box("dash install.sh").click()
    page.card_says("\nsh install.sh\n")
    assert "libc.so" not in page[".card:target"].text
    facts = [each.text for each in page.all(".card:target dd")]
    assert any(len(fact) == 64 for fact in facts) and "guest" in facts
    for fact in facts:
        assert "dash install.sh" in page.search(fact + " ")


def test_folded_box_lists_its_members_and_there_is_a_way_back(show, browser):
    page = show(REAL_BUILD, "--backward", "/home/dev/app")
    assert "/home/dev/src/part37.c" in page.search("SRC/*.c").splitlines()
    page.box("cc1 x").click()
    page.card_says("cc1 x")
    members = page.all(".card:target li a")
    assert len({each.text for each in members}) == len(members) > 50
    members[-1].click()
    page.card_says("Back to all")
    assert page[".card:target"].get_property("scrollTop") == 0
    browser.back()
    page.card_says("cc1 x")
    assert page["#notes"].is_displayed()
    assert browser.execute_script("""return [...document.querySelectorAll(".card li a")]
        .every((link) => document.querySelector(link.hash))""")


def test_warning_and_cards_need_no_script(show):
    page = show(ODD, "--backward", "after-loss", scripts=False)
    assert "records were lost" in page[".warning"].text
    page["#timeline a"].click()
    page.card_says("To trace this")


def test_names_stay_text(show):
    page = show(ODD, "--backward", "from-hostile")
    found = page.search("alert")
    assert MARKUP + "\\\\N" in found and "</script><script>" in found
    page.all("#matches a")[-1].click()
    page.card_says("alert")
    assert not page.all("img") and len(page.all("script")) == 1


def test_several_targets_and_hosts_a_container_and_an_empty_trace(show, tmp_path):
    assert " more came from" in show(DEMO, "--backward", "/home/demo")["h1"].text
    shutil.copytree(DEMO, tmp_path / "other")
    notes = show(tmp_path / "other", *PHP)["#notes"].text
    assert "The journal of guest" in notes and "The journal of shop" in notes
    assert "web" in show(SCENARIOS / "container", "--backward", "/root/.escaped")["#timeline"].text
    page = show(DEMO, "--backward", "/home/demo/secret.txt")
    assert "Nothing in the journal" in page["#notes"].text and not page.all("#timeline li")
