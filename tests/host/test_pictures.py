# SPDX-License-Identifier: GPL-2.0
"""DOT and SVG, and the HTML page in headless Chromium. Screenshots go to build/screenshots."""
import subprocess
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from journal import provcap
from machine import BUILD
from segments import synthesize

pytestmark = pytest.mark.xdist_group("browser")
ODD, REAL_BUILD = (Path(__file__).parent / f"journal-{name}" for name in ("odd", "build"))
MARKUP = '"><img src=x onerror=alert(1)>&lt;'


def picture(journal, target, format):
    return provcap("trace", journal, "--backward", target, "--format", format).stdout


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


@pytest.fixture
def show(browser, tmp_path, request):
    def open_page(journal, target):
        (tmp_path / "page.html").write_text(picture(journal, target, "html"))
        browser.get((tmp_path / "page.html").as_uri())
        return lambda selector: browser.find_elements(By.CSS_SELECTOR, selector)

    yield open_page
    (BUILD / "screenshots").mkdir(exist_ok=True)
    browser.save_screenshot(str(BUILD / "screenshots" / f"{request.node.originalname}.png"))
    assert browser.get_log("browser") == []


def test_hostile_names_stay_text_in_dot_and_svg():
    drawn = subprocess.run(["dot", "-Tsvg"],
                           input=provcap("export", ODD, "-f", "dot").stdout.encode(),
                           capture_output=True, check=True).stdout
    for document in picture(ODD, "from-hostile", "svg"), drawn:
        root = ElementTree.fromstring(document)
        assert {element.tag.split("}")[1] for element in root.iter()} <= {
            "svg", "g", "title", "text", "path", "polygon", "polyline", "ellipse"}
        words = "".join(element.text for element in root.findall(".//{*}text"))
        assert MARKUP + "\\\\N\\x1b[2J" in words and "not\\xffutf8" in words
    assert "INCOMPLETE" in picture(ODD, "after-loss", "svg")


def test_too_large_a_trace_is_refused_with_advice(tmp_path):
    journal = synthesize(tmp_path, 11000)
    for target, options in ("pid:1", []), ("/include/1.h", ["--all"]):
        result = provcap("trace", journal, "--forward", target, "-f", "svg", *options, status=1)
        assert "too large to draw" in result.stderr and "--depth" in result.stderr
    assert " x330" in provcap("trace", journal, "--forward", "/include/1.h", "-f", "svg").stdout


def test_page_pans_and_zooms(show, browser):
    find = show(REAL_BUILD, "/home/dev/app")
    target = find("#n0")[0]
    before = target.rect
    assert not find("#banner")[0].is_displayed() and "/home/dev/app" in browser.title
    ActionChains(browser).drag_and_drop_by_offset(find("main")[0], 60, -30).perform()
    assert target.rect["x"] == pytest.approx(before["x"] + 60, abs=2)
    find("#in")[0].click()
    assert target.rect["width"] == pytest.approx(before["width"] * 1.25, abs=2)
    browser.execute_script("arguments[0].dispatchEvent(new WheelEvent('wheel', {deltaY: 9}))",
                           find("svg")[0])
    assert target.rect["width"] < before["width"] * 1.2
    find("#fit")[0].click()
    assert target.rect == pytest.approx(before, abs=2)


def test_page_searches_and_expands_what_is_folded(show):
    find = show(REAL_BUILD, "/home/dev/app")
    find("#search")[0].send_keys("SRC/part37.c")
    assert "/home/dev/src/part37.c" in find("#details")[0].text.splitlines()
    folded, = [box for box in find(".match") if "*.c" in box.text]
    folded.click()
    find("#expand")[0].click()
    members = find(".member")
    assert f"x{len(members)}" in folded.text
    next(each for each in members if "part37.c" in each.text).click()
    assert find("h2")[0].text == "/home/dev/src/part37.c" and "cc1" in find("#details")[0].text


def test_page_has_a_banner_and_keeps_names_text(show):
    find = show(ODD, "from-hostile")
    assert "records were lost" in find("#banner")[0].text
    find("#search")[0].send_keys("alert")
    assert MARKUP in find("#details")[0].text and "</script><script>" in find("#details")[0].text
    find("li button")[-1].click()
    assert "alert" in find("h2")[0].text and not find("img") and len(find("script")) == 2
