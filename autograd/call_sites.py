"""Find the user's code on the stack: the first frame outside the library.

Each node records that call site. The lessons read the bytecode there to find the user's names.
"""

import os
import sys
from sys import _getframe
from types import CodeType, FrameType
from typing import NamedTuple

import numpy

_AUTOGRAD_DIRECTORY = os.path.dirname(__file__)
_STDLIB_PREFIX = os.path.dirname(os.__file__) + os.sep
LIBRARY_PATH_PREFIXES = (
    "<frozen ",
    _AUTOGRAD_DIRECTORY + os.sep,
    os.path.join(os.path.dirname(_AUTOGRAD_DIRECTORY), "nn") + os.sep,
    numpy.__path__[0] + os.sep,
)

# As in find_call_site ← create_node ← apply_binary ← Value.__add__ ← the user's code. Skipping
# the frames in between saves creating an object for each.
_MIN_USER_FRAME_DEPTH = 4

_is_library_by_filename: dict[str, bool] = {}  # a cache, since every op asks


class CallSite(NamedTuple):
    """One bytecode instruction of the user's program."""

    code: CodeType
    offset: int


def is_library_frame(frame: FrameType) -> bool:
    """Return whether the frame's code is a part of autograd, nn, NumPy or the standard library.

    The path decides, since a user's script may be called `code.py` or `nn.py`.
    """
    filename = frame.f_code.co_filename
    if filename not in _is_library_by_filename:
        module = filename.removeprefix(_STDLIB_PREFIX).partition(os.sep)[0].removesuffix(".py")
        is_stdlib = filename.startswith(_STDLIB_PREFIX) and module in sys.stdlib_module_names
        _is_library_by_filename[filename] = is_stdlib or filename.startswith(LIBRARY_PATH_PREFIXES)
    return _is_library_by_filename[filename]


def find_user_frame(frame: FrameType | None) -> FrameType | None:
    """Return the first user's frame from `frame` outwards. A thread of a pool may have none."""
    while frame and is_library_frame(frame):
        frame = frame.f_back
    return frame


def find_call_site() -> tuple[CodeType | None, int]:
    """Return the code and offset of the user's instruction that called `create_node`.

    This is `find_user_frame` without its function calls, since it runs for every node.
    """
    try:
        frame = _getframe(_MIN_USER_FRAME_DEPTH)
        while _is_library_by_filename[(code := frame.f_code).co_filename]:
            frame = frame.f_back  # type: ignore[assignment]
        return code, frame.f_lasti
    except KeyError, AttributeError, ValueError:  # a new file, or the end of the stack
        user_frame = find_user_frame(_getframe())
        return (user_frame.f_code, user_frame.f_lasti) if user_frame else (None, 0)
