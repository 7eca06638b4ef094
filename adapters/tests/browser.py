"""Headless Chromium, driven through a pipe by its DevTools protocol. It can resolve no host."""

import json
import os
import select
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--no-sandbox",  # which cannot start as root, or in most containers
    "--no-zygote",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-gpu",
]
DESKTOP, PHONE = (1280, 800), (360, 740)
PATIENCE = 120  # seconds


class Browser:
    """One tab. `complaints` and `requests` are those since the last `open`."""

    def __init__(self, profile):
        # Chromium reads descriptor 3 and writes 4.
        start = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", CHROMIUM]
        self.process = subprocess.Popen(
            [*start, *FLAGS, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={"PATH": os.environ["PATH"], "HOME": str(profile)},
            start_new_session=True,
        )
        self.unread, self.number, self.session = b"", 0, {}
        self.complaints, self.requests, self.loaded = [], [], False
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium hangs"
            more = self.process.stdout.read(1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        event = message.get("method")
        if event in ("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded"):
            self.complaints.append(message["params"])
        elif event == "Network.requestWillBeSent":
            self.requests.append(message["params"]["request"]["url"])
        elif event == "Page.loadEventFired":
            self.loaded = True
        return message

    def call(self, method, **params):
        self.number += 1
        message = {"id": self.number, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.number:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def value(self, expression):
        reply = self.call(
            "Runtime.evaluate", expression=expression, awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def texts(self, selector):
        found = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{found}.map((node) => node.textContent)")

    def look(self, size=DESKTOP, scheme="light"):
        width, height = size
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def open(self, path, scripts=True):
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        for url in ("about:blank", Path(path).resolve().as_uri()):
            self.complaints, self.requests, self.loaded = [], [], False
            self.call("Page.navigate", url=url)
            while not self.loaded:
                self.receive()
        if scripts:
            self.wait_for("overview")

    def wait_for(self, view):
        """Until the page shows the overview, or the case with this id, or says that it cannot."""
        self.value(f"""(async () => {{
            while (![{json.dumps(view)}, "failure"].includes(document.body.dataset.shows))
                await new Promise((resume) => setTimeout(resume, 5));
        }})()""")

    def show(self, case_id):
        self.value(f"location.hash = '#case/{case_id}'")
        self.wait_for(case_id)
