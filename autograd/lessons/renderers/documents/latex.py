"""The markup of a LaTeX document that a basic installation of pdflatex compiles."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import batched

from ...symbolic import MessagePart
from .printer import MATH_SYMBOLS, MAX_SHORT_TEX_LENGTH, DocumentPrinter, replace_symbols

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,graphicx}
% \fit shrinks what would be wider than the line.
\newcommand{\fit}[1]{\resizebox{\ifdim\width>.9\linewidth.9\linewidth\else\width\fi}{!}{#1}}
% Long equations break by themselves, before an equals sign if they can.
\begin{document} \raggedright \relpenalty=10000 \lineskiplimit=5pt \lineskip=5pt"""
# A regex character class: what pdflatex reads literally, and has in its standard fonts.
_SAFE_CHARACTERS = "A-Za-z0-9 .,:;()/+=?!'‘’“”–—À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž-"
_TABLE_ROWS_PER_PAGE = 40


class LatexPrinter(DocumentPrinter):
    """Prints a .tex file."""

    ROW_SEPARATOR = r" \cr "
    WORKING_SPACE = r"\vspace*{3cm}"  # the star keeps it at a page break

    def format_document(self, blocks: Iterable[str]) -> str:
        return "\n\n".join([_PREAMBLE, *blocks, r"\end{document}"]) + "\n"

    def format_heading(self, text: str, level: int) -> str:
        return rf"\{'sub' * level}section*{{{self.format_sentence(text)}}}"

    def format_item(self, number: int, lines: Sequence[MessagePart]) -> str:
        body = "\n  \\par\\nopagebreak[3] \\small ".join(map(self.format_sentence, lines))
        return f"\\begin{{itemize}}\n\\item[{number}.] {body}\n\\end{{itemize}}"

    def format_tabular(self, rows: Sequence[Sequence[MessagePart]]) -> str:
        header, *body = (" & ".join(map(self.format_sentence, row)) + r" \\" for row in rows)
        lines = []
        for page_rows in batched(body, _TABLE_ROWS_PER_PAGE):  # \fit cannot shrink a longtable
            lines.append(rf"\begin{{center}}\fit{{\begin{{tabular}}{{{'l' * len(rows[0])}}}")
            lines += [rf"{header}[2ex] \hline", *page_rows]
            lines.append(r"\end{tabular}}\end{center}")
        return "\n".join(lines)

    def format_inline_math(self, math: str) -> str:
        if len(math) > MAX_SHORT_TEX_LENGTH:
            math = math.replace(" = ", r" \allowbreak = ")
        math_style = r"\displaystyle " if r"\frac" in math else ""
        return f"${math_style}{replace_symbols(math)}$"

    def format_prose(self, text: str) -> str:
        return re.sub(
            f"[{MATH_SYMBOLS}]+", lambda match: self.format_inline_math(match[0]), _escape(text)
        )

    def format_text(self, text: str) -> str:
        return self.fit_to_line(re.sub(f"[^{MATH_SYMBOLS}]+", r"\\text{\g<0>}", _escape(text)))

    def fit_to_line(self, math: str) -> str:
        if len(math) <= MAX_SHORT_TEX_LENGTH:
            return math
        # The penalty lets a line break before it as a last resort, as between two wide matrices.
        return rf"\penalty900\fit{{$\displaystyle {math}$}}"


def _escape(text: str) -> str:
    """Escape every character of `text` that is neither safe nor a math symbol."""
    text = unicodedata.normalize("NFC", text)
    text = re.sub(f"[^{MATH_SYMBOLS}{_SAFE_CHARACTERS}]", _escape_character, text)
    return re.sub("([-–'‘’!?])(?=[-'‘’])", r"\1{}", text)  # no ligatures, such as a dash for --


def _escape_character(match: re.Match[str]) -> str:
    """Of TeX's standard fonts, only the typewriter has all of ASCII, and none has other scripts."""
    character = match[0]
    if character.isascii():
        return rf"\texttt{{\char{ord(character)}}}"
    return rf"\texttt{{<U+{ord(character):04X}>}}"
