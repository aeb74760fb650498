"""The commands that open JupyterLab work, as root too, and list the right notebooks."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import requests

from tests.book.lab import OPTIONS, running
from tools import pages

BIN = Path(sys.executable).parent
TEACHERS = re.findall(
    r"\.venv/bin/jupyter (lab [^`\n]*)", pages.prose(pages.BOOK / "teachers.md")
)


def listing(command, folder, home):
    """Start JupyterLab by a command, and return the names that it lists in a folder."""
    with running(command, pages.BOOK.parent, home) as (url, token):
        found = requests.get(f"{url}api/contents/{folder}?token={token}").json()
    return {entry["name"] for entry in found["content"]}


@pytest.mark.skipif(os.name == "nt" or not shutil.which("make"), reason="needs make")
def test_students_see_assignments_but_no_masters(tmp_path):
    command = ["make", "lab", "READY=", f"BIN={BIN}", f"OPTIONS={' '.join(OPTIONS)}"]
    names = listing(command, "assignments", tmp_path)
    assert names == {path.name for path in pages.pages(pages.ASSIGNMENTS)}


@pytest.mark.parametrize("which", [0, 1])
def test_the_teachers_commands_open_the_masters(tmp_path, which):
    words = TEACHERS[which].replace("~/course", "book/assignments").split()
    assert "1-unmixing.ipynb" in listing(
        [BIN / "jupyter", *words, *OPTIONS], "", tmp_path
    )
