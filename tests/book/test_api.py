"""The API reference says what the library does."""

import re

import pytest

import coactlib
from coactlib import _prepare
from tools import pages

TEXT = pages.prose(pages.BOOK / "api.md")


def test_it_lists_every_public_name():
    listed = re.findall(r"^\.\. auto\w+:: coactlib\.(\w+)$", TEXT, re.M)
    assert set(listed) == {*coactlib.__all__, "datasets", "metrics", "plot"}


def test_it_states_the_size_limits():
    limits = [_prepare.MAX_DECOMPOSED, _prepare.MAX_SEARCHED, _prepare.MAX_STACKED]
    assert re.findall(r"\| ([\d,]+) \|$", TEXT, re.M) == [f"{n:,}" for n in limits]


def test_its_opening_example_finds_four_real_couplings():
    found = {}
    exec(pages.PYTHON.findall(TEXT)[0], found)
    assert [S.shape for S in found["sources"]] == [(5000, 4)] * 3
    assert (found["test"].pvalue_component < 0.05).all()


def test_its_recipe_runs_and_ranks_the_options_as_it_says():
    [recipe] = [code for code in pages.PYTHON.findall(TEXT) if "GridSearchCV" in code]
    found = {}
    exec(recipe, found)
    assert found["too_few"] < 0.7 * found["enough"]
    assert found["all_twenty"] == pytest.approx(found["enough"], rel=0.05)
