"""Render lessons as a document with typeset maths.

content.py    what a document says: the working, a blank sheet, or a paper of questions
printer.py    `DocumentPrinter`, the TeX maths that both formats share
latex.py      the markup of LaTeX
markdown.py   the markup of Markdown
"""

from .content import Question, render_document, render_paper
from .latex import LatexPrinter
from .markdown import MarkdownPrinter

__all__ = ["LatexPrinter", "MarkdownPrinter", "Question", "render_document", "render_paper"]
