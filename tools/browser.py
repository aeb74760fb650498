"""Open a page of the built site in a browser, and say what is wrong with it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import (
    Browser,
    Page,
    Request,
    Route,
    ViewportSize,
    sync_playwright,
)

from tools import firefox, markup, pages

AnyPage = Page | firefox.Tab

SITE = pages.BOOK.parent / "_build" / "html"
DESKTOP = ViewportSize(width=1280, height=800)
PHONE = ViewportSize(width=375, height=740)

# An unknown command is no error to MathJax, which just prints it in red.
_FAULTS = """() => {
  const all = selector => [...document.querySelectorAll(selector)];
  return [
    ...all('mjx-merror').map(e => `maths error: ${e.dataset.mjxError}`),
    ...all('mjx-assistive-mml mtext[mathcolor=red]')
      .map(e => `unknown maths command: ${e.textContent}`),
    ...all('article .math').filter(e => !e.querySelector('mjx-container'))
      .map(e => `maths not typeset: ${e.textContent}`),
    ...all('img').filter(e => !e.naturalWidth)
      .map(e => `broken image: ${e.src.slice(0, 80)}`),
  ];
}"""
# All the text but code and formulae, with outputs and menus, and a line for each block.
_TEXT = r"""() => {
  const page = document.body.cloneNode(true);
  page.querySelectorAll('pre:not(.cell_output *), code, .sig, mjx-container')
    .forEach(e => e.replaceWith('\ufffc'));
  page.querySelectorAll('script, style').forEach(e => e.remove());
  page.querySelectorAll('h1, h2, h3, h4, p, div, li, dt, dd, th, td, summary, br')
    .forEach(e => { e.before('\n'); e.after('\n'); });
  return page.textContent;
}"""
_SETTLE = """async () => {
  if (document.readyState != 'complete')
    await new Promise(done => addEventListener('load', done));
  await window.MathJax?.startup?.promise;
  const place = () => [scrollY, document.body.scrollHeight].join();
  for (let last; last != place(); ) {
    last = place();
    await document.fonts.ready;
    await new Promise(done => setTimeout(() => requestAnimationFrame(done), 100));
  }
}"""
_OVERFLOW = """() => {
  const width = document.documentElement.clientWidth;
  const scrolls = e => e.tagName != 'ARTICLE' &&
    (getComputedStyle(e).overflowX != 'visible' || scrolls(e.parentElement));
  const wide = [...document.querySelectorAll('article *')].filter(
    e => e.getBoundingClientRect().right > width + 1 && !scrolls(e.parentElement));
  const found = wide.filter(e => !wide.includes(e.parentElement))
    .map(e => `too wide: <${e.localName}> ${e.textContent.slice(0, 60)}`);
  if (document.documentElement.scrollWidth > width) found.push('the page scrolls');
  return found;
}"""
_SCROLLING = """selector => [...document.querySelectorAll(selector)]
  .filter(e => [e, ...e.querySelectorAll('*')].some(
    part => part.scrollWidth > part.clientWidth + 2
      && getComputedStyle(part).overflowX == 'auto'))
  .map(e => `needs scrolling: ${e.id} ${e.textContent.trim().slice(0, 60)}`)"""
# The arrows are the border's image. They lie outside the block, and may be clipped.
_WRONG_CUES = """() => {
  const clips = e => getComputedStyle(e).overflowX != 'visible';
  const right = e => e.getBoundingClientRect().right;
  const room = e => e == document.body ? document.documentElement.clientWidth
    : Math.min(clips(e) ? right(e) : Infinity, room(e.parentElement));
  const hasArrows = e => {
    const style = getComputedStyle(e);
    const bar = parseFloat(style.borderImageOutset.split(' ')[1]);
    return style.overflowX == 'auto' && bar > 0
      && right(e) + bar <= room(e.parentElement);
  };
  const isCut = e => clips(e) && e.scrollWidth > e.clientWidth + 1;
  return [...document.querySelectorAll('article *:not(mjx-container, mjx-container *)')]
    .filter(e => isCut(e) != hasArrows(e))
    .map(e => `${isCut(e) ? 'no' : 'false'} cue: ${e.textContent.slice(0, 60)}`);
}"""


def built(name: str) -> Path:
    """Return the built page of a name such as ``03-whitening``."""
    path = SITE / "book" / f"{name}.html"
    if not path.exists():
        raise FileNotFoundError(f"List {name} in _toc.yml, and run `make book`.")
    return path


def find_chromium() -> str | None:
    """Return the browser that ``CHROMIUM`` names, or else one on the PATH."""
    names = ["chromium", "chromium-browser", "google-chrome"]
    return os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, names)), None
    )


@contextmanager
def chromium() -> Iterator[Browser]:
    """Start a headless Chromium."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


def visit(page: AnyPage, path: Path) -> list[str]:
    """Load a page with the network cut off, unfold it, and list its faults."""
    found = _watch(page) if isinstance(page, Page) else page.firefox.script_errors
    page.goto(path.as_uri())
    page.evaluate(
        "() => document.querySelectorAll('details').forEach(e => e.open = true)"
    )
    settle(page)
    return found + page.evaluate(_FAULTS) + markup.find_raw(page.evaluate(_TEXT))


def _watch(page: Page) -> list[str]:
    """Refuse outside requests, and return a list that gathers what goes wrong."""
    found: list[str] = []

    def refuse(route: Route) -> None:
        found.append(f"outside request: {route.request.url}")
        route.abort()

    def check_exists(request: Request) -> None:
        # The theme's font preloads fail from file://, but the fonts then load as usual.
        if not Path(url2pathname(urlsplit(request.url).path)).exists():
            found.append(f"not loaded: {request.url}")

    page.route(lambda url: url.startswith("http"), refuse)
    page.on("pageerror", lambda error: found.append(f"script error: {error}"))
    page.on("requestfailed", check_exists)
    return found


def settle(page: AnyPage) -> None:
    """Wait until a page is loaded and typeset, and has stopped moving."""
    page.evaluate(_SETTLE)


def overflow(page: AnyPage) -> list[str]:
    """List what sticks out of the window. A block may scroll on its own."""
    return page.evaluate(_OVERFLOW)


def scrolling(page: AnyPage, selector: str) -> list[str]:
    """List the chosen blocks that have to be scrolled sideways."""
    return page.evaluate(_SCROLLING, selector)


def wrong_cues(page: AnyPage) -> list[str]:
    """List the blocks that are cut off but have no arrows, or the reverse."""
    return page.evaluate(_WRONG_CUES)
