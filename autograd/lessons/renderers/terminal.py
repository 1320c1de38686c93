"""Show a lesson in a terminal, one step per key press."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from textwrap import indent

from autograd.utils.console import print_text

from ..steps import Lesson
from .text import format_givens, format_step, render_text

# One key: a Unix escape sequence, Alt or a Windows prefix with a character, or one character.
_KEY = re.compile(r"\x1b[\[O][0-9;]*[^0-9;]|\x1b[^\x1b]|[\x00\xe0].|.", re.DOTALL)
_TRUNCATED_SEQUENCE = re.compile(r"\x1b[\[O][0-9;]*\Z")  # at the end of a read that was full
# b, p, Backspace, and then ←, ↑ and Page Up as Unix and Windows send them
_BACK_KEY = re.compile(r"[bBp\x7f\x08]|\x1b[\[O]([DA]|5~)|[\x00\xe0][KHI]")
_QUIT_KEYS = ("q", "Q", "\x1b", "\x03", "\x04")  # the last three are Esc, Ctrl+C and Ctrl+D
_KEY_PROMPT = "[space: next, b: back, q: quit]"
_LINE_PROMPT = "[Enter: next, b Enter: back, q Enter: quit] "


def play_steps(lesson: Lesson) -> None:
    """Print a step for each key press, or all of them if standard input is not a terminal."""
    if not (sys.stdin and sys.stdin.isatty()):
        print_text(render_text(lesson))
        return
    print_text(format_givens(lesson))
    keys = _iter_keys()
    index = 0
    with suppress(KeyboardInterrupt, EOFError):
        while index < len(lesson.steps):
            step = lesson.steps[index]
            print_text("\n" + lesson.printer.format_message(lesson.get_heading(step)))
            print_text(indent(format_step(step, lesson.printer), "    "))
            key = next(keys, "q")
            if key in _QUIT_KEYS:
                return
            index = max(0, index - 1) if _BACK_KEY.fullmatch(key) else index + 1


def _iter_keys() -> Iterator[str]:
    """Yield each key until the input ends. One read holds several if they are typed quickly."""
    while text := _read_input():
        yield from _KEY.findall(_TRUNCATED_SEQUENCE.sub("", text))


def _read_input() -> str:
    """Show the prompt, and return the next characters from the terminal."""
    try:
        sys.stdin.fileno()
    except OSError, AttributeError:  # IDLE claims to be a terminal, but gives only whole lines
        return input(_LINE_PROMPT).strip()[:1] or " "

    import click  # deferred, since only a terminal needs it

    print(_KEY_PROMPT, end="", flush=True)
    try:
        return click.getchar()
    finally:
        print("\r" + " " * len(_KEY_PROMPT), end="\r")
