"""Format exceptions and warnings in terms of the student's own lines."""

import sys
import textwrap
import traceback
from pathlib import Path

_WARNING_WIDTH = 72


def describe_unsupported_output(output: str) -> str:
    """Return the message for an `output`, such as "png files", that a browser cannot make."""
    return (
        f"The playground makes no {output}. Download the program and run it with stepgrad "
        "installed. Here, explain(L) and draw(L) show on screen, and save as .html and .svg."
    )


def format_error(error: BaseException, program_path: Path) -> str:
    """Return the traceback of `error`, with only the frames that are in `program_path`."""
    report = traceback.TracebackException.from_exception(_replace_import_error(error))
    report.stack = _extract_program_frames(error, program_path)
    return "".join(report.format(chain=False)).replace(f'File "{program_path}", line', "Line")


def find_error_line(error: BaseException, program_path: Path) -> int | None:
    """Return the number of the innermost line of `program_path` that raised `error`."""
    if frames := _extract_program_frames(error, program_path):
        return frames[-1].lineno
    return error.lineno if isinstance(error, SyntaxError) else None


def print_warning(
    program_path: Path,
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    *_: object,
) -> None:
    """Print a warning. The parameters after `program_path` are those of `warnings.showwarning`."""
    location = f"Line {lineno}: " if filename == str(program_path) else ""
    text = f"{location}{category.__name__}: {message}"
    print(textwrap.fill(text, _WARNING_WIDTH), file=sys.stderr)


def _extract_program_frames(error: BaseException, program_path: Path) -> traceback.StackSummary:
    frames = traceback.extract_tb(error.__traceback__)
    return traceback.StackSummary.from_list(
        [frame for frame in frames if frame.filename == str(program_path)]
    )


def _replace_import_error(error: BaseException) -> BaseException:
    """Explain a failed import, since nothing can be installed. Return any other error as it is."""
    if not isinstance(error, ModuleNotFoundError) or error.name is None:
        return error
    if error.name.partition(".")[0] == "matplotlib":
        return ValueError(describe_unsupported_output("plots"))
    return ModuleNotFoundError(
        f"No module named {error.name!r}. The playground has autograd, nn, numpy and "
        "Python's standard library."
    )
