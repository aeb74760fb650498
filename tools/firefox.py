"""Drive an installed Firefox by WebDriver BiDi, the protocol that it has built in.

Playwright needs its own patched Firefox. `Tab` has the few methods of Playwright's
``Page`` that the checks of the site call, so that they serve both browsers.
"""

import json
import os
import shutil
import subprocess
import time
from base64 import b64decode
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import websocket
from playwright.sync_api import ViewportSize

PATIENCE = 180  # seconds
# When it is driven, Firefox itself switches off updates, telemetry and the like.
PREFERENCES = {
    "network.dns.disabled": True,  # and whatever is left can find no host
    "network.proxy.type": 0,  # nor ask the system's proxy to
    "dom.ipc.processPrelaunch.enabled": False,  # spare processes only slow the tests
}
_KEYS = {
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}


class Firefox:
    """A session with a running Firefox."""

    def __init__(self, connection: websocket.WebSocket) -> None:
        self._connection = connection
        self._commands = 0
        self.script_errors: list[str] = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method: str, **params: Any) -> Any:
        """Run a command and return its result. Note the script errors on the way."""
        self._commands += 1
        command = {"id": self._commands, "method": method, "params": params}
        self._connection.send(json.dumps(command))
        while (reply := json.loads(self._connection.recv())).get("id") != command["id"]:
            if reply["type"] == "event" and reply["params"]["type"] == "javascript":
                self.script_errors.append(f"script error: {reply['params']['text']}")
        if reply["type"] == "error":
            raise RuntimeError(f"{method}: {reply['error']}: {reply['message']}")
        return reply["result"]

    @contextmanager
    def new_tab(self, viewport: ViewportSize) -> Iterator["Tab"]:
        """Open a tab, with no script errors to its name."""
        context = self.send("browsingContext.create", type="tab")["context"]
        self.script_errors.clear()
        tab = Tab(self, context)
        tab.set_viewport_size(viewport)
        try:
            yield tab
        finally:
            self.send("browsingContext.close", context=context)


class Tab:
    """One tab. Each method does what its namesake does in Playwright."""

    def __init__(self, firefox: Firefox, context: str) -> None:
        self.firefox = firefox
        self.keyboard = Keyboard(firefox, context)
        self._context = context

    def _send(self, method: str, **params: Any) -> Any:
        return self.firefox.send(method, context=self._context, **params)

    def goto(self, url: str) -> None:
        self._send("browsingContext.navigate", url=url, wait="complete")

    def reload(self) -> None:
        self._send("browsingContext.reload", wait="complete")

    def go_back(self) -> None:
        self._send("browsingContext.traverseHistory", delta=-1)

    def wait_for_url(self, url: str) -> None:
        def arrived() -> bool:
            tree = self.firefox.send("browsingContext.getTree", root=self._context)
            return tree["contexts"][0]["url"] == url

        _wait_until(arrived, f"Firefox did not reach {url}.")

    def set_viewport_size(self, viewport_size: ViewportSize) -> None:
        self._send("browsingContext.setViewport", viewport=viewport_size)

    def screenshot(self) -> bytes:
        return b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def evaluate(self, expression: str, arg: Any = None) -> Any:
        """Call a JavaScript function. Its argument and its result travel as JSON."""
        call = f"await ({expression})({json.dumps(arg)})"
        outcome = self.firefox.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify({call} ?? null))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        if outcome["type"] == "exception":
            raise RuntimeError(outcome["exceptionDetails"]["text"])
        return json.loads(outcome["result"]["value"])


@dataclass(frozen=True)
class Keyboard:
    """The keys that move a slider."""

    firefox: Firefox
    context: str

    def press(self, key: str) -> None:
        strokes = [{"type": way, "value": _KEYS[key]} for way in ("keyDown", "keyUp")]
        keys = {"type": "key", "id": "keyboard", "actions": strokes}
        self.firefox.send("input.performActions", context=self.context, actions=[keys])


def find() -> str | None:
    """Return the browser that ``FIREFOX`` names, or else Debian's.

    Ubuntu's ``firefox`` is a snap, which cannot read a profile in the temporary folder.
    """
    return os.environ.get("FIREFOX") or shutil.which("firefox-esr")


@contextmanager
def start(program: str) -> Iterator[Firefox]:
    """Start a headless Firefox with a new profile, cut off from the network."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        profile = Path(folder)
        lines = [f'user_pref("{k}", {json.dumps(v)});' for k, v in PREFERENCES.items()]
        (profile / "user.js").write_text("\n".join(lines), encoding="utf-8")
        options = ["--headless", "--profile", folder, "--remote-debugging-port=0"]
        with subprocess.Popen([program, *options]) as process:
            try:
                with closing(_connect(process, profile)) as connection:
                    firefox = Firefox(connection)
                    yield firefox
                    firefox.send("browser.close")
                process.wait(PATIENCE)
            finally:
                process.kill()


def _connect(process: subprocess.Popen[bytes], profile: Path) -> websocket.WebSocket:
    """Wait for Firefox to write down its address, and connect to it."""
    note = profile / "WebDriverBiDiServer.json"

    def ready() -> bool:
        if process.poll() is not None:
            raise RuntimeError(f"Firefox stopped with status {process.returncode}.")
        return note.exists() and note.stat().st_size > 0

    _wait_until(ready, "Firefox did not start.")
    server = json.loads(note.read_text(encoding="utf-8"))
    return websocket.create_connection(
        f"ws://{server['ws_host']}:{server['ws_port']}/session",
        timeout=PATIENCE,
        suppress_origin=True,  # Firefox refuses a client that looks like a web page
        http_no_proxy=["*"],
    )


def _wait_until(condition: Callable[[], bool], complaint: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(complaint)
        time.sleep(0.05)
