"""Links and Back leave the reader at the right place."""

import pytest
from playwright.sync_api import expect

from tools import browser
from tools.browser import DESKTOP, PHONE, built

TABLET = {"width": 768, "height": 1024}  # when it is turned, the menu slides in
each_screen = pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["wide", "phone"])


def top(locator):
    return locator.evaluate("e => e.getBoundingClientRect().top")


def assert_just_under_the_header(page, target):
    browser.settle(page)
    header = page.locator(".bd-header-article").bounding_box()
    assert 0 <= top(target) - (header["y"] + header["height"]) < 60


def follow(page, link):
    address = link.evaluate("link => link.href")
    link.dispatch_event("click")  # from where the page is, without scrolling to it
    page.wait_for_url(address)


def go_back(page, address):
    page.go_back()
    page.wait_for_url(address)  # go_back may return at a page's note of its place
    browser.settle(page)


def slow_down(page):
    tools = page.context.new_cdp_session(page)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": 2})


@pytest.mark.parametrize(
    ("screen", "name", "address"),
    [
        (PHONE, "12-is-the-coupling-real", "07-coactivation.html#section-"),
        (DESKTOP, "04-independence", "03-whitening.html#eq-"),
        (PHONE, "claims", ".html#figure-"),
    ],
)
def test_a_link_to_another_page_lands_on_its_target(page, screen, name, address):
    page.set_viewport_size(screen)
    browser.visit(page, built(name))
    slow_down(page)
    follow(page, page.locator(f"article a[href*='{address}']").first)
    assert_just_under_the_header(page, page.locator(":target"))


@each_screen
def test_back_returns_to_the_same_line_of_an_unfolded_solution(page, screen):
    page.set_viewport_size(screen)
    page.goto(built("08-cca-as-a-limit").as_uri() + "#section-8-1")
    browser.settle(page)
    solution = page.locator("section > details").last
    solution.locator("summary").click()
    solution.locator("p").last.scroll_into_view_if_needed()
    browser.settle(page)
    before, address = top(solution), page.url

    follow(page, page.locator("article a[href*='references.html#']").last)
    go_back(page, address)
    assert top(solution) == pytest.approx(before, abs=3)
    expect(solution.locator("p").last).to_be_in_viewport()


def turn(page, screen):
    page.set_viewport_size(screen)
    browser.settle(page)


def click(page, selector):
    page.evaluate("selector => document.querySelector(selector).click()", selector)
    browser.settle(page)


# Scroll to the middle of the longest paragraph of the solutions, or say how much of it
# has gone under the header.
SHARE_READ = """scroll => {
  const [longest] = [...document.querySelectorAll('section > details > p')]
    .sort((a, b) => b.textContent.length - a.textContent.length);
  const box = () => longest.getBoundingClientRect();
  if (scroll) scrollBy(0, box().top + box().height / 2 - 64);
  return (64 - box().top) / box().height;
}"""


@pytest.mark.parametrize("upright", [PHONE, TABLET], ids=["phone", "tablet"])
def test_the_place_survives_a_change_of_width(any_page, upright):
    page, path = any_page, built("07-coactivation")
    turned = {"width": upright["height"], "height": upright["width"]}
    turn(page, upright)
    browser.visit(page, path)
    page.evaluate(SHARE_READ, True)
    browser.settle(page)
    half = pytest.approx(0.5, abs=0.05)

    turn(page, turned)
    assert page.evaluate(SHARE_READ) == half, "after a turn"

    click(page, "article a[href^='#eq-']")
    turn(page, upright)
    go_back(page, path.as_uri())
    assert page.evaluate(SHARE_READ) == half, "back from the same page"

    page.goto(built("welcome").as_uri())
    turn(page, turned)
    go_back(page, path.as_uri())
    assert page.evaluate(SHARE_READ) == half, "back from another page"

    page.set_viewport_size(DESKTOP)
    page.reload()
    browser.settle(page)
    assert page.evaluate(SHARE_READ) == half, "after a reload"


def test_the_contents_drawer_gives_way_to_the_section(page):
    page.set_viewport_size(PHONE)
    browser.visit(page, built("primer"))
    page.locator(".secondary-toggle:visible").click()
    link = page.locator(".bd-sidebar-secondary .toc-h2 > a").nth(2)
    link.click()
    expect(link).not_to_be_in_viewport(timeout=60_000)
    assert_just_under_the_header(page, page.locator(":target"))
