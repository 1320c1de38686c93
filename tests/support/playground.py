"""Build and serve the playground, and operate it in Chromium. The build needs npm and pip."""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

from tests.support.browsers import LAPTOP_SIZE, TIMEOUT_MS, expect, wait_until

DEMOS_DIRECTORY = Path(__file__).parents[2] / "demos"
EXAMPLES = {
    path.stem: path.read_text(encoding="utf-8") for path in DEMOS_DIRECTORY.glob("examples/*.py")
}
DOWNLOAD_INTERVAL_MS = 150  # Chromium drops a page's 11th download within one second
SMALL_PHONE_SIZE = (360, 560)
SIZES = {"laptop": LAPTOP_SIZE, "phone": SMALL_PHONE_SIZE}
EMPTY_SCRIPT = {"body": "", "content_type": "text/javascript"}


def run_build(output_directory, **environment):
    command = [sys.executable, DEMOS_DIRECTORY / "playground" / "build.py", output_directory]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@contextmanager
def serve_directory(directory):
    """Yield the URL of `directory`, and a list that collects each requested path."""
    requested_paths = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requested_paths.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=directory)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", requested_paths
        server.shutdown()


@pytest.fixture(scope="module")
def site_directory(tmp_path_factory):
    """The built site. All modules and xdist workers of a test run share one build."""
    if not shutil.which("npm"):
        pytest.skip("npm is not on the PATH")
    run_directory = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        run_directory = run_directory.parent
    directory = run_directory / "host" / "playground"
    with (run_directory / "playground.lock").open("w") as lock_file:
        fcntl.flock(lock_file, fcntl.LOCK_EX)
        if not directory.exists():
            process = run_build(directory)
            assert process.returncode == 0, process.stderr
            assert "http.server" in process.stdout
    return directory


@pytest.fixture(scope="module")
def site_url(site_directory):
    """The URL of the site, which is in a subdirectory as on most hosts."""
    with serve_directory(site_directory.parent) as (url, _):
        yield f"{url}{site_directory.name}/"


@contextmanager
def open_context(browser, size, loads_python=True):
    """Yield a browser context with empty storage. Fail if a page throws an exception."""
    errors = []
    with browser.new_context(viewport={"width": size[0], "height": size[1]}) as context:
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda event: errors.append(event.error))
        if not loads_python:
            context.route("**/worker.js", lambda route: route.fulfill(**EMPTY_SCRIPT))
        yield context
    assert errors == [], [error.stack for error in errors]


class Playground:
    """The playground in a new tab, operated as a student would on a screen of any size."""

    def __init__(self, context, url):
        self.page = context.new_page()
        self.page.goto(url)
        self.editor = self.page.locator(".cm-content")
        self.lesson = self.page.frame_locator("#lesson")
        self._wait_until_open()

    def reload(self):
        self.page.reload()
        self._wait_until_open()

    def show_pane(self, pane):
        """Press the pane's button, which only a small screen has."""
        button = self.page.locator(f"#show-{pane}")
        if button.is_visible():
            button.click()

    def click_action(self, action):
        """Press New, Delete, Share or Download, which a small screen has under More."""
        self.show_pane("code")
        if self.page.is_visible("#more"):
            self.page.click("#more")
        self.page.click(f"#{action}")

    def choose_program(self, label):
        self.show_pane("code")
        self.page.select_option("#menu", label=label)

    def list_stored_programs(self):
        return self.page.locator("#stored-programs option").all_text_contents()

    def focus_editor(self):
        """Put the cursor at the end of the code."""
        self.show_pane("code")
        self.editor.press("Control+End")

    def enter_code(self, code):
        self.show_pane("code")
        self.editor.press("Control+a")
        self.page.keyboard.insert_text(code)
        self.expect_code(code)

    def get_code(self):
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    def expect_code(self, code):
        wait_until(lambda: self.get_code() == code, f"the editor to hold {code!r}")

    def run(self, code=None):
        """Run `code`, or else what the editor holds, and wait for the result."""
        if code is not None:
            self.enter_code(code)
        self.page.click("#run")
        expect(self.page.locator("#run")).to_be_enabled()

    def get_output(self):
        return self.page.text_content("#output")

    def get_error(self):
        return self.page.text_content("#error")

    def wait_for_lesson(self):
        expect(self.lesson.locator("#heading")).not_to_be_empty()

    def download_file(self, link):
        """Click the locator `link`, and return the name and the text of the download."""
        self.page.wait_for_timeout(DOWNLOAD_INTERVAL_MS)
        with self.page.expect_download() as event:
            link.click()
        return event.value.suggested_filename, event.value.path().read_text(encoding="utf-8")

    def _wait_until_open(self):
        expect(self.page.locator("#status")).not_to_be_empty()
