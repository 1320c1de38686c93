"""Headless browsers for tests.

The `browser` fixture is Playwright's Chromium. Playwright cannot drive the system's other browsers,
so the `tab` fixture offers one small interface to Chromium, Firefox and WebKit. A test that uses it
runs in all three, and each browser starts once per test module. To choose among them, use
`@pytest.mark.parametrize("tab", ["firefox", "webkit"], indirect=True)`.
"""

import base64
import itertools
import json
import os
import re
import shutil
import socket
import subprocess
import time
import urllib.request
from contextlib import closing, contextmanager, suppress

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

TIMEOUT_SECONDS = 120
TIMEOUT_MS = 1000 * TIMEOUT_SECONDS
POLL_INTERVAL_SECONDS = 0.05
LAPTOP_SIZE = (1280, 720)
PHONE_SIZE = (390, 750)

expect.set_options(timeout=TIMEOUT_MS)  # global, so no other module may set it

WEBDRIVER_KEY_CODES = {
    "Space": " ",
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "PageUp": "\ue00e",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "Home": "\ue011",
    "ArrowLeft": "\ue012",
    "ArrowUp": "\ue013",
    "ArrowRight": "\ue014",
    "ArrowDown": "\ue015",
}
WAIT_FOR_PAINT = """new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(null)));
})"""


def wait_until(condition, description):
    """Call `condition` until it returns something true, and return that."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Timed out waiting for {description}"
        time.sleep(POLL_INTERVAL_SECONDS)
    return result


class Tab:
    """A browser tab. Files for it to load go in `directory`.

    Each subclass supplies `navigate(url)`, `evaluate(expression)`, which awaits a promise and
    returns JSON data, `set_size(width, height)`, to be called before `navigate`,
    `take_screenshot()`, and `perform_actions(source)`, which takes a WebDriver input source.
    """

    def __init__(self, directory):
        self.directory = directory
        self._file_numbers = itertools.count()

    def make_html_path(self):
        return self.directory / f"{next(self._file_numbers)}.html"

    def open_html(self, html, size=LAPTOP_SIZE):
        path = self.make_html_path()
        path.write_text(html, encoding="utf-8")
        self.set_size(*size)
        self.navigate(path.as_uri())

    def open_lesson(self, explanation, size=LAPTOP_SIZE):
        """Open the stepper page of an Explanation, and wait until it is drawn."""
        path = self.make_html_path()
        explanation.save(path)
        self.set_size(*size)
        self.navigate(path.as_uri())
        self.wait_for("document.querySelector('h1').textContent")
        self.evaluate(WAIT_FOR_PAINT)
        assert self.evaluate("[innerWidth, innerHeight]") == list(size)

    def go_to_step(self, number):
        self.evaluate(f"(slider.value = {number}, slider.dispatchEvent(new Event('input')))")

    def wait_for(self, expression):
        """Wait until a JavaScript expression is truthy, and return its value."""
        return wait_until(lambda: self.evaluate(expression), expression)

    def press_keys(self, *chords):
        """Press each chord in turn. A chord is a key, or keys joined as in "Shift+Enter"."""
        actions = []
        for chord in chords:
            keys = [WEBDRIVER_KEY_CODES.get(key, key) for key in re.split(r"(?<=\w)\+", chord)]
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.perform_actions({"type": "key", "id": "keyboard", "actions": actions})
        self.evaluate(WAIT_FOR_PAINT)

    def click(self, selector, text=""):
        """Click the centre of the first element that matches `selector` and contains `text`."""
        x, y = self.evaluate(f"""[...document.querySelectorAll({json.dumps(selector)})]
            .filter((element) => element.textContent.includes({json.dumps(text)}))
            .map((element) => element.getBoundingClientRect())
            .map(({{ x, y, width, height }}) => [x + width / 2, y + height / 2])[0]""")
        actions = [
            {"type": "pointerMove", "x": round(x), "y": round(y)},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.perform_actions({"type": "pointer", "id": "mouse", "actions": actions})
        self.evaluate(WAIT_FOR_PAINT)

    def get_texts(self, selector):
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.evaluate(f"{elements}.map((element) => element.textContent)")

    def get_text(self, selector):
        [text] = self.get_texts(selector)
        return text


class ChromiumTab(Tab):
    """Driven through Playwright, whose own page object is `page`."""

    def __init__(self, directory, page):
        super().__init__(directory)
        self.page = page

    def navigate(self, url):
        self.page.goto(url)

    def evaluate(self, expression):
        return self.page.evaluate(expression)

    def set_size(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def take_screenshot(self):
        return self.page.screenshot()

    def perform_actions(self, source):
        key_names = {code: name for name, code in WEBDRIVER_KEY_CODES.items()}
        keyboard, mouse = self.page.keyboard, self.page.mouse
        for action in source["actions"]:
            match action:
                case {"type": event_type, "value": code} if not key_names.get(code, code).isascii():
                    if event_type == "keyDown":  # Playwright has only the keys of a US keyboard
                        keyboard.insert_text(code)
                case {"type": "keyDown", "value": code}:
                    keyboard.down(key_names.get(code, code))
                case {"type": "keyUp", "value": code}:
                    keyboard.up(key_names.get(code, code))
                case {"type": "pointerMove", "x": x, "y": y}:
                    mouse.move(x, y)
                case {"type": "pointerDown"}:
                    mouse.down()
                case {"type": "pointerUp"}:
                    mouse.up()


class FirefoxTab(Tab):
    """Driven through WebDriver BiDi."""

    def __init__(self, directory, connection):
        super().__init__(directory)
        self._connection = connection
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def navigate(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        reply = self._send(
            "script.evaluate",
            expression=f"Promise.resolve({expression}).then((x) => JSON.stringify(x ?? null))",
            target={"context": self._context},
            awaitPromise=True,
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def set_size(self, width, height):
        viewport = {"width": width, "height": height}
        self._send("browsingContext.setViewport", context=self._context, viewport=viewport)

    def take_screenshot(self):
        reply = self._send("browsingContext.captureScreenshot", context=self._context)
        return base64.b64decode(reply["data"])

    def perform_actions(self, source):
        self._send("input.performActions", context=self._context, actions=[source])

    def _send(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        reply = json.loads(self._connection.recv())
        assert reply["type"] == "success", reply
        return reply["result"]


class WebKitTab(Tab):
    """Driven through WebDriver.

    Its window cannot be as narrow as a phone, so after `set_size` a page is loaded in a frame.
    """

    def __init__(self, directory, port):
        super().__init__(directory)
        self._frame_size = None
        self._url = f"http://127.0.0.1:{port}/session"
        capabilities = {"alwaysMatch": {"timeouts": {"script": TIMEOUT_MS}}}
        self._url += "/" + self._send("", capabilities=capabilities)["sessionId"]
        self._send("/window/rect", width=1400, height=950)

    def navigate(self, url):
        if self._frame_size is None:
            self._send("/url", url=url)
            return
        width, height = self._frame_size
        frame = f'<iframe src="{url}" width="{width}" height="{height}" style="border: 0"></iframe>'
        path = self.make_html_path()
        path.write_text(f'<!doctype html><body style="margin: 0">{frame}')
        self._send("/url", url=path.as_uri())
        self._send("/frame", id=0)
        self.evaluate("focus()")

    def evaluate(self, expression):
        return self._send("/execute/sync", script=f"return {expression}", args=[])

    def set_size(self, width, height):
        self._frame_size = width, height

    def take_screenshot(self):
        return base64.b64decode(self._send("/screenshot", "GET"))

    def perform_actions(self, source):
        self._send("/actions", actions=[source])

    def close(self):
        self._send("", "DELETE")

    def _send(self, path, method="POST", **body):
        data = json.dumps(body).encode() if method == "POST" else None
        request = urllib.request.Request(self._url + path, data, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))  # it is local
        with opener.open(request, timeout=TIMEOUT_SECONDS) as reply:
            return json.load(reply)["value"]


@contextmanager
def run_process(*command, **options):
    """Run a program until the block ends, or skip the test if it is not installed."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on the PATH")
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def open_chromium_tab(browser, directory):
    """Yield an offline tab, and fail on any console message, error, dialog or network request."""
    events = []

    def record_request(request):
        if not request.url.startswith(directory.as_uri()):
            events.append(request.url)

    with browser.new_page(offline=True) as page:
        page.set_default_timeout(TIMEOUT_MS)
        for event_name in ("console", "pageerror", "dialog"):
            page.on(event_name, lambda event: events.append(event))
        page.on("request", record_request)
        yield ChromiumTab(directory, page)
    assert events == [], events


@contextmanager
def open_firefox_tab(directory):
    websocket = pytest.importorskip("websocket")
    profile_directory = directory / "profile"
    profile_directory.mkdir()
    offline = 'user_pref("network.dns.disabled", true);\nuser_pref("network.proxy.type", 0);'
    (profile_directory / "user.js").write_text(offline)
    options = ["--headless", "--profile", profile_directory, "--remote-debugging-port=0"]
    with run_process("firefox-esr", *options, stderr=subprocess.PIPE) as process:
        url = next(match[0] for line in process.stderr if (match := re.search(r"ws://\S+", line)))
        connection = websocket.create_connection(
            f"{url}/session", TIMEOUT_SECONDS, suppress_origin=True
        )
        with closing(connection):
            yield FirefoxTab(directory, connection)


@contextmanager
def open_webkit_tab(directory):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]

    def is_listening(driver):
        assert driver.poll() is None, "WebKitWebDriver did not start"
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True
        return False

    screen_options = ["-displayfd", "1", "-screen", "0", "1600x1000x24"]
    with run_process("Xvfb", *screen_options, stdout=subprocess.PIPE) as display:
        environment = os.environ | {"DISPLAY": ":" + display.stdout.readline().strip()}
        with run_process("WebKitWebDriver", f"--port={port}", env=environment) as driver:
            wait_until(lambda: is_listening(driver), "WebKitWebDriver")
            with closing(WebKitTab(directory, port)) as tab:
                yield tab


@pytest.fixture(scope="module")
def browser():
    paths = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
    executable_path = next(filter(None, paths), None)
    if executable_path is None:
        pytest.skip("Chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=executable_path)


@pytest.fixture(scope="module", params=["chromium", "firefox", "webkit"])
def tab(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param)
    if request.param == "chromium":
        context = open_chromium_tab(request.getfixturevalue("browser"), directory)
    elif request.param == "firefox":
        context = open_firefox_tab(directory)
    else:
        context = open_webkit_tab(directory)
    with context as tab:
        yield tab
