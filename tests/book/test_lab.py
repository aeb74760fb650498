"""The commands that open JupyterLab work, as root too, and list the right notebooks."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from tools import pages

BIN = Path(sys.executable).parent
OPTIONS = ["--no-browser", "--ip=127.0.0.1"]
TEACHERS = re.findall(
    r"\.venv/bin/jupyter (lab [^`\n]*)", pages.prose(pages.BOOK / "teachers.md")
)


def listing(command, folder, home):
    """Start JupyterLab by a command, and return the names that it lists in a folder."""
    own_folders = {f"JUPYTER_{k}_DIR": str(home) for k in ("DATA", "RUNTIME")}
    with subprocess.Popen(
        command, cwd=pages.BOOK.parent, env=os.environ | own_folders
    ) as started:
        while not any(home.glob("jpserver-*-open.html")):  # the last that it writes
            assert started.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        [file] = home.glob("jpserver-*.json")
        server = json.loads(file.read_text(encoding="utf-8"))
        api, token = f"{server['url']}api", {"token": server["token"]}
        try:
            found = requests.get(f"{api}/contents/{folder}", params=token).json()
        finally:
            requests.post(f"{api}/shutdown", params=token)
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
