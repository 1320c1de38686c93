"""Run a student's program and collect what it shows, in the browser and at build time."""

import ast
import io
import sys
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Never, TypedDict

from autograd import Explanation
from autograd.utils.graphviz import Picture

from .errors import find_error_line, format_error, print_warning


class RunResult(TypedDict, total=False):
    """What the page displays after a run, apart from printed text and written files."""

    lesson: str  # the stepper, as HTML
    picture: str  # as SVG
    error: str
    errorLine: int | None


class _UnavailableStdin(io.StringIO):
    """Standard input that is not a terminal, so `.play()` prints every step."""

    def readline(self, size: int = -1, /) -> Never:  # type: ignore[override]
        raise RuntimeError("There is no input() here. For a quiz, write explain(L) and press Quiz.")


class Program:
    """One run of a student's code.

    It holds the variables, the displayed values and any exception of the run, so the graphs that
    they refer to are not freed before `drop_references`.
    """

    def __init__(self, code: str) -> None:
        self._code = code
        self._namespace: dict[str, object] = {"__name__": "__main__"}
        self._last_value: object = None
        self._displayed: Explanation | Picture | None = None
        self._error: BaseException | None = None

    def run(self) -> RunResult:
        """Execute the code, and render its last lesson or picture, or else its error."""
        sys.stdin = _UnavailableStdin()
        with TemporaryDirectory() as directory, warnings.catch_warnings():
            # Lessons and tracebacks quote lines from a file. A new path is never in linecache.
            program_path = Path(directory, "program.py")
            warnings.showwarning = partial(print_warning, program_path)
            try:
                self._execute(program_path)
                return _render_displayed(self._displayed, Path(directory))
            except BaseException as error:  # even exit() must leave Python running
                self._error = error
                return {
                    "error": format_error(error, program_path),
                    "errorLine": find_error_line(error, program_path),
                }

    def flush_open_files(self) -> None:
        """Flush the files that the code left open in its variables, as Python does on exit."""
        for value in self._namespace.values():
            if isinstance(value, io.IOBase) and not value.closed:
                value.flush()

    def drop_references(self) -> None:
        """Let go of the run's objects, even those in a cycle between a function and its globals."""
        self._namespace.clear()
        self._last_value = self._displayed = self._error = None

    def _execute(self, program_path: Path) -> None:
        """Execute the code, and print the value of a final expression as a notebook does."""
        program_path.write_text(self._code, encoding="utf-8")
        statements = ast.parse(self._code, program_path).body
        # In "single" mode, each expression statement outside a function calls sys.displayhook.
        bytecode = compile(ast.Interactive(statements), program_path, "single")
        sys.displayhook = self._record_value
        try:
            exec(bytecode, self._namespace)
        finally:
            sys.displayhook = sys.__displayhook__

        ends_with_expression = bool(statements) and isinstance(statements[-1], ast.Expr)
        if ends_with_expression and self._last_value is not None:
            print(repr(self._last_value))

    def _record_value(self, value: object) -> None:
        """Receive the value of an expression statement."""
        if isinstance(value, Explanation | Picture):
            self._displayed = value
            self._last_value = None
        else:
            self._last_value = value


def _render_displayed(displayed: Explanation | Picture | None, directory: Path) -> RunResult:
    """Render a lesson as HTML or a picture as SVG. `directory` is for temporary files."""
    match displayed:
        case Explanation():
            page_path = directory / "lesson.html"
            displayed.save(page_path)
            return {"lesson": page_path.read_text(encoding="utf-8")}
        case Picture():
            return {"picture": displayed.to_bytes("svg").decode()}
        case None:
            return {}
