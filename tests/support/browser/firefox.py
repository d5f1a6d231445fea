"""Debian's Firefox, driven over WebDriver BiDi.

Playwright sends it commands that the ESR release does not know.
"""

import json
import subprocess
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.support.services import kill_with_children
from tests.support.site import wait_for

# So that it reaches only the site.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0}
REPORT_BLOCKED = (
    "() => addEventListener('securitypolicyviolation', (event) => "
    "console.error(event.effectiveDirective))"
)
IN_SIGHT = """(selector, text) => [...document.querySelectorAll(selector)].find(
    (node) => node.checkVisibility() && !node.disabled && node.textContent.includes(text))"""


class NotDone(Exception):
    pass


@contextmanager
def firefox(path, profile):
    (profile / "user.js").write_text(
        "".join(f"user_pref({json.dumps(each)[1:-1]});\n" for each in PREFERENCES.items())
    )
    command = [
        path,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
    ]
    process, address = subprocess.Popen(command), profile / "WebDriverBiDiServer.json"
    try:
        server = json.loads(wait_for(lambda: address.exists() and address.read_text(), seconds=120))
        with connect(
            f"ws://127.0.0.1:{server['ws_port']}/session", proxy=None, max_size=None
        ) as socket:
            yield Firefox(socket)
    finally:
        kill_with_children(process)


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count(1)
        self.faults = []  # scripts' errors, and what the content security policy blocked
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._send("script.addPreloadScript", functionDeclaration=REPORT_BLOCKED)
        self._tab = self._send("browsingContext.create", type="tab")["context"]
        self._send(
            "browsingContext.setViewport",
            context=self._tab,
            viewport={"width": 1280, "height": 800},
        )

    def goto(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def close_tab(self):
        self._send("browsingContext.close", context=self._tab)

    def find(self, selector, text=""):
        """Waits until the page has loaded, and shows it."""
        loaded = f"(...wanted) => document.readyState === 'complete' && ({IN_SIGHT})(...wanted)"

        def look():
            try:
                return self._call(
                    loaded, *({"type": "string", "value": each} for each in (selector, text))
                )
            except NotDone:  # the page is being left
                return {}

        return {"sharedId": wait_for(lambda: look().get("sharedId"), seconds=60)}

    def click(self, selector, text=""):
        node = self.find(selector, text)
        self._call("(node) => node.scrollIntoView({block: 'nearest', behavior: 'instant'})", node)
        move = {
            "type": "pointerMove",
            "x": 0,
            "y": 0,
            "origin": {"type": "element", "element": node},
        }
        self._act(
            "pointer",
            [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}],
        )

    def type(self, selector, text):
        """At the end of what is there."""
        self._call("(box) => (box.focus(), box.setSelectionRange(1e9, 1e9))", self.find(selector))
        keys = text.replace("\n", "\ue006")
        self._act(
            "key", [{"type": way, "value": key} for key in keys for way in ("keyDown", "keyUp")]
        )

    def _act(self, kind, actions):
        self._send(
            "input.performActions",
            context=self._tab,
            actions=[{"type": kind, "id": kind, "actions": actions}],
        )

    def _call(self, function, *arguments):
        call = {"functionDeclaration": function, "arguments": arguments, "awaitPromise": True}
        answer = self._send("script.callFunction", target={"context": self._tab}, **call)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (answer := json.loads(self._socket.recv(timeout=120)))["type"] == "event":
            if answer["params"]["level"] == "error":
                self.faults.append(answer["params"]["text"])
        if answer["type"] == "error":
            raise NotDone(f"{method}: {answer['message']}")
        return answer["result"]
