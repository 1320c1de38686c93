"""Assemble the page from its template, styles, script and data."""

import gzip
import html
import json
import re
from base64 import b64encode
from importlib.resources import files
from string import Template

from ...steps import Lesson
from ..text import render_text
from .export import export_page_data
from .schema import PageData

_COMPRESSION_LEVEL = 4
_ENTRY_MODULE = "main.js"
_IMPORT_STATEMENT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)


def render_page(lesson: Lesson) -> str:
    """Return the stepper as an HTML document that needs no other file."""
    return Template(_read_resource("page.html")).substitute(
        css=_read_resource("page.css"),
        data=_encode_data(export_page_data(lesson)),
        text=html.escape(render_text(lesson)),
        script=_bundle_module(_ENTRY_MODULE, set()),
    )


def _encode_data(data: PageData) -> str:
    """Return compressed JSON in Base64, in which a user's text cannot end the <script> element."""
    compressed = gzip.compress(json.dumps(data).encode(), _COMPRESSION_LEVEL, mtime=0)
    return b64encode(compressed).decode()


def _bundle_module(name: str, included_names: set[str]) -> str:
    """Return a module's source with each import replaced by that module's source, once.

    The modules then share one scope, so their top-level names must all differ.
    """
    if name in included_names:
        return ""
    included_names.add(name)
    source = _read_resource("scripts", name)
    return _IMPORT_STATEMENT.sub(lambda match: _bundle_module(match[1], included_names), source)


def _read_resource(*path: str) -> str:
    return files().joinpath(*path).read_text(encoding="utf-8")
