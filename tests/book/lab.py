"""Start a JupyterLab for a test."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

import requests

OPTIONS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--LabApp.news_url=None",  # these three would ask the network
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def running(command, folder, home):
    """Run a command in a folder, and yield the address and token of its server."""
    own = {f"JUPYTER_{k}_DIR": str(home) for k in ("CONFIG", "DATA", "RUNTIME")}
    with subprocess.Popen(command, cwd=folder, env=os.environ | own) as started:
        while not any(home.glob("jpserver-*-open.html")):  # the last that it writes
            assert started.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        [file] = home.glob("jpserver-*.json")
        server = json.loads(file.read_text(encoding="utf-8"))
        try:
            yield server["url"], server["token"]
        finally:
            requests.post(f"{server['url']}api/shutdown?token={server['token']}")
