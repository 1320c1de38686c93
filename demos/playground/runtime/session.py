"""The Python process of one browser tab. scripts/worker.js creates a Session and calls it."""

import base64
import gc
import json
import sys
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import mkdtemp

from tqdm import tqdm

from autograd.utils.graphviz import set_dot_renderer

from .deallocation import DeallocationQueue
from .errors import describe_unsupported_output
from .runner import Program


class Session:
    """Runs programs one after another, in a working directory that they share.

    `render_dot(source, image_format)` is Graphviz in JavaScript, which makes text formats only.
    """

    def __init__(self, render_dot: Callable[[str, str], str]) -> None:
        self._render_dot = render_dot
        self._working_directory = Path(mkdtemp())
        self._program = Program("")
        self._deallocation_queue = DeallocationQueue()
        self._deallocation_queue.install()
        set_dot_renderer(self._render_picture)
        tqdm.monitor_interval = 0  # its monitor is a thread, which Pyodide cannot start
        gc.freeze()  # so that free_program does not scan the imported modules

    def run_program(self, code: str) -> str:
        """Run `code`. Return its RunResult as JSON, with "files": each written file in base64."""
        previous_times = self._read_modification_times()
        self._program = Program(code)
        # The redirections restore the streams, which the program may replace.
        with (
            chdir(self._working_directory),
            redirect_stdout(sys.stdout),
            redirect_stderr(sys.stderr),
        ):
            result = self._program.run()
        self._program.flush_open_files()
        sys.stdout.flush()
        sys.stderr.flush()
        files = {
            str(path.relative_to(self._working_directory)): _encode_file(path)
            for path, time in self._read_modification_times().items()
            if time != previous_times.get(path)
        }
        return json.dumps({**result, "files": files})

    def free_program(self) -> None:
        """Free the last program's objects.

        Freeing deeply nested objects can overflow the browser's stack, which ends Python.
        This is a separate call so that the result is delivered first.
        """
        self._program.drop_references()
        self._deallocation_queue.drain()
        gc.collect()
        self._deallocation_queue.drain()  # the collector may have queued more

    def _read_modification_times(self) -> dict[Path, int]:
        paths = sorted(self._working_directory.rglob("*"))
        return {path: path.stat().st_mtime_ns for path in paths if path.is_file()}

    def _render_picture(self, source: str, image_format: str) -> bytes:
        if image_format in ("png", "pdf"):
            raise ValueError(describe_unsupported_output(f"{image_format} files"))
        return self._render_dot(source, image_format).encode()


def _encode_file(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()
