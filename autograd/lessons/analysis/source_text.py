"""The source text of statements, where Python still has it."""

import tokenize
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from linecache import getlines
from textwrap import dedent

from .statements import Statement

_LAYOUT_TOKENS = (tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT)


def read_source_text(statements: Iterable[Statement]) -> str:
    """Return the logical lines that contain `statements`, each once."""
    locations = dict.fromkeys((each.filename, each.line_number) for each in statements)
    texts = [
        _index_logical_lines(tuple(getlines(filename))).get(line_number)
        for filename, line_number in locations
    ]
    return "\n".join(dict.fromkeys(filter(None, texts)))


@lru_cache(16)
def _index_logical_lines(lines: tuple[str, ...]) -> dict[int, str]:
    """Map each line number to the text of the logical line that it is part of."""
    texts: dict[int, str] = {}
    first_line = 0
    with suppress(tokenize.TokenError, SyntaxError):  # the file may have changed since it ran
        for token in tokenize.generate_tokens(iter(lines).__next__):
            if token.type not in _LAYOUT_TOKENS:
                first_line = first_line or token.start[0]
            if token.type == tokenize.NEWLINE:
                last_line = token.end[0]
                text = dedent("".join(lines[first_line - 1 : last_line])).rstrip()
                texts |= dict.fromkeys(range(first_line, last_line + 1), text)
                first_line = 0
    return texts
