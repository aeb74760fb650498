import pytest

from tools import browser, firefox

PATIENCE = 180_000  # milliseconds: a chapter loads slowly on a busy machine


@pytest.fixture(scope="module")
def chromium():
    if not browser.find_chromium():
        pytest.skip(
            "No Chromium found. Install one (on Debian: apt install chromium), or set "
            "CHROMIUM to the path of Chrome or Edge."
        )
    with browser.chromium() as instance:
        yield instance


@pytest.fixture
def page(chromium):
    with chromium.new_context(viewport=browser.DESKTOP) as context:
        context.set_default_timeout(PATIENCE)
        yield context.new_page()


@pytest.fixture(scope="module")
def firefox_session():
    if not (program := firefox.find()):
        pytest.skip(
            "No Firefox ESR found. Install it (on Debian: apt install firefox-esr), or "
            "set FIREFOX to the path of a Firefox."
        )
    with firefox.start(program) as session:
        yield session


@pytest.fixture(params=["chromium", "firefox"])
def any_page(request):
    """A page in each browser in turn. It has only the methods of `firefox.Tab`."""
    if request.param == "chromium":
        yield request.getfixturevalue("page")
    else:
        with request.getfixturevalue("firefox_session").new_tab(browser.DESKTOP) as tab:
            yield tab
