"""The markup of a Markdown document for GitHub, Jupyter and pandoc.

GitHub parses Markdown before maths, even between dollar signs. So the maths holds nothing that
Markdown would act on: no backslash before punctuation, and no underscore that starts italics.
"""

import re
from collections.abc import Iterable, Sequence

from ...symbolic import MessagePart
from .printer import (
    MATH_SYMBOLS,
    MAX_SHORT_TEX_LENGTH,
    DocumentPrinter,
    parse_tex_table,
    replace_symbols,
)

# A $ is drawn as an S with a bar, since a real one would end the maths.
_TEX_BY_PUNCTUATION = parse_tex_table(r"""
< \lt  > \gt  = =  | \vert  \ \backslash  & \And  { \lbrace  } \rbrace  [ \lbrack  ] \rbrack  * \ast
~ \sim  # \verb!#!  % \verb!%!  ^ \hat{\hspace{5pt}}  ` \grave{\hspace{5pt}}
_ \underline{\hspace{5pt}}  $ \rlap{\hspace{1pt}\vert}\text{S}
""")
_PUNCTUATION = re.escape("".join(_TEX_BY_PUNCTUATION))
_PUNCTUATION_OR_WORDS = re.compile(f"[{_PUNCTUATION}]|[^{_PUNCTUATION}{MATH_SYMBOLS}]+")


class MarkdownPrinter(DocumentPrinter):
    """Prints a .md file."""

    # pandoc knows only \\ as a row break, which GitHub would unescape to \. Of three backslashes
    # GitHub keeps two, and the other readers take the third, with its space, as a small gap.
    ROW_SEPARATOR = r" \\\ "
    WORKING_SPACE = "&nbsp;\n\n&nbsp;\n\n&nbsp;"

    def format_document(self, blocks: Iterable[str]) -> str:
        return "\n\n".join(blocks) + "\n"

    def format_heading(self, text: str, level: int) -> str:
        return f"{'#' * (level + 1)} {self.format_sentence(text)}"

    def format_item(self, number: int, lines: Sequence[MessagePart]) -> str:
        marker = f"{number}. "
        return marker + ("\n\n" + " " * len(marker)).join(map(self.format_sentence, lines))

    def format_tabular(self, rows: Sequence[Sequence[MessagePart]]) -> str:
        header, *body = (f"| {' | '.join(map(self.format_sentence, row))} |" for row in rows)
        return "\n".join([header, "| --- " * len(rows[0]) + "|", *body])

    def format_inline_math(self, math: str) -> str:
        if len(math) > MAX_SHORT_TEX_LENGTH:  # a browser breaks lines only between formulas
            math = math.replace(" = ", "$ ${}= ")
        math = re.sub("(?<![a-zA-Z])_", " _ ", replace_symbols(math))
        return "$" + math.replace(r"\frac", r"\dfrac") + "$"

    def format_prose(self, text: str) -> str:
        text = re.sub(r"[\\&#_~<>*`\[\]|]", lambda match: f"&#{ord(match[0])};", text)
        return text.replace("$", "<span>&#36;</span>")  # no maths starts in a span of its own

    def format_text(self, text: str) -> str:
        return _PUNCTUATION_OR_WORDS.sub(_format_literal, text)


def _format_literal(match: re.Match[str]) -> str:
    text = match[0]
    if text in _TEX_BY_PUNCTUATION:
        return f"{{{_TEX_BY_PUNCTUATION[text]}}}"
    return rf"\text{{{text}}}"
