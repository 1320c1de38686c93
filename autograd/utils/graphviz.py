"""Run Graphviz: turn DOT source into an image, show it in a notebook and save it."""

import html
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from itertools import batched
from pathlib import Path
from typing import cast

import graphviz

from .files import FilePath, write_atomically

type DotRenderer = Callable[[str, str], bytes]
"""Takes DOT source and a format name such as "svg", and returns the image."""

PICTURE_SUFFIXES = (".svg", ".png", ".pdf", ".dot")
TIMEOUT_SECONDS = 60
_PDF_BATCH_SIZE = 20  # pictures for each process, to which TIMEOUT_SECONDS applies
_INSTALL_ADVICE = (
    "Install Graphviz (`apt install graphviz`, `brew install graphviz` or `winget install "
    "graphviz`), or run `pip install 'pygraphviz>=2'`. A .dot file needs neither."
)
# In a subprocess, pygraphviz's warnings stay off the console and the timeout applies to it.
# Like `dot`, the script takes several graphs and writes their images one after another.
_PYGRAPHVIZ_SCRIPT = r"""
import re, sys, pygraphviz
for source in re.split(r"(?<=\n}\n)(?=digraph )", sys.stdin.buffer.read().decode()):
    graph = pygraphviz.AGraph(string=source)
    sys.stdout.buffer.write(graph.draw(format=sys.argv[1][2:], prog="dot"))
"""
# Graphviz expands backslash escapes in a label, and fails to parse a lone "]".
_LABEL_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "<BR/>", "]": "&#93;"})


class GraphvizUnavailableError(RuntimeError):
    """Graphviz is not installed, or failed to run."""


def run_graphviz(source: str, image_format: str) -> bytes:
    """Render DOT `source` with the `dot` program, or else with pygraphviz's copy of Graphviz."""
    if program := shutil.which("dot"):
        command = [program]
    elif find_spec("pygraphviz"):
        command = [sys.executable, "-P", "-c", _PYGRAPHVIZ_SCRIPT]
    else:
        raise GraphvizUnavailableError(f"Pictures need Graphviz. {_INSTALL_ADVICE}")
    try:
        process = subprocess.run(
            [*command, f"-T{image_format}"],
            input=source.encode(),
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise ValueError(
            f"Graphviz did not finish in {TIMEOUT_SECONDS} seconds. "
            "Draw a smaller graph, or use print(explain(...)) for the working as text."
        ) from None
    if process.returncode or not process.stdout:
        reason = process.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise GraphvizUnavailableError(f"Graphviz could not run: {reason}\n{_INSTALL_ADVICE}")
    return process.stdout


_dot_renderer: DotRenderer = run_graphviz


def set_dot_renderer(renderer: DotRenderer) -> None:
    """Render every picture with `renderer` in place of `run_graphviz`.

    This is for hosts that cannot start a process, such as Pyodide in a browser.
    """
    global _dot_renderer
    _dot_renderer = renderer


class Picture(graphviz.Digraph):  # type: ignore[misc]  # graphviz has no type stubs
    """A Digraph that renders, and shows in a notebook, with or without the `dot` program."""

    def to_bytes(self, image_format: str) -> bytes:
        """Return the content of a file in `image_format`. The format "dot" needs no Graphviz."""
        if image_format == "dot":
            return str(self.source).encode()
        picture = self.copy()
        if image_format == "png":
            picture.graph_attr.update(dpi="144", size="60,60")  # sharp, and of bounded size
        return _dot_renderer(picture.source, image_format)

    def pipe(
        self,
        format: str | None = None,
        *,
        engine: str | None = None,
        encoding: str | None = None,
        **options: object,
    ) -> bytes | str:
        """Return the image, as `Digraph.pipe` does. Further `options` need the `dot` program."""
        if shutil.which("dot"):
            piped = super().pipe(format, engine=engine, encoding=encoding, **options)
            return cast("bytes | str", piped)
        picture = self.copy()
        picture.graph_attr.setdefault("layout", engine or self.engine)
        image = _dot_renderer(picture.source, format or self.format)
        return image.decode(encoding) if encoding else image

    def _render(
        self,
        engine: str,
        format: str,
        filepath: str,
        outfile: FilePath | None = None,
        **options: object,
    ) -> str:
        """Write the image and return its path. `Digraph.render` and `view` call this."""
        if shutil.which("dot"):
            return str(graphviz.render(engine, format, filepath, outfile=outfile, **options))
        path = Path(outfile or f"{filepath}.{format}")
        image = self.pipe(format, engine=engine)
        assert isinstance(image, bytes)
        write_atomically(path, image)
        return str(path)

    def __repr__(self) -> str:
        return '<picture: shows in a notebook, or in the file of draw(L, "L.svg")>'

    def _repr_mimebundle_(self, *_args: object, **_kwargs: object) -> dict[str, str | bytes]:
        """Return the images that Jupyter shows, or the reason why there are none."""
        image_format = graphviz.set_jupyter_format("svg")  # the only public way to read it
        graphviz.set_jupyter_format(image_format)
        try:
            if image_format != "svg":
                return {f"image/{image_format}": self.to_bytes(image_format)}
            svg = self.to_bytes("svg").decode()
            png = self.to_bytes("png")  # an untrusted notebook shows no SVG
        except (ValueError, GraphvizUnavailableError) as error:  # IPython would print a traceback
            return {"text/plain": str(error)}
        # Jupyter never shrinks an SVG that states its size.
        svg = re.sub(r'<svg width="(\w+)" height="\w+"', r'<svg style="max-width: \1"', svg)
        return {"image/svg+xml": svg, "image/png": png}


def export_picture(picture: Picture, path: FilePath | None) -> Picture:
    """Return `picture`. Unless `path` is None, also save it in the format of that suffix."""
    if path is not None:
        suffix = validate_suffix(path, PICTURE_SUFFIXES, "a picture")
        write_atomically(path, picture.to_bytes(suffix.removeprefix(".")))
    return picture


def render_pdfs(pictures: Iterable[Picture]) -> list[bytes]:
    """Return a PDF for each picture. Starting Graphviz once for each would take twice as long."""
    pdfs = []
    for batch in batched(pictures, _PDF_BATCH_SIZE):
        output = _dot_renderer("".join(picture.source for picture in batch), "pdf")
        pdfs += re.split(rb"(?<=%%EOF\n)(?=%PDF-)", output)
    return pdfs


def validate_suffix(path: FilePath, allowed_suffixes: Sequence[str], description: str) -> str:
    """Return the suffix of `path` in lower case. `description` names the content in the error."""
    file = Path(path)
    suffix = file.suffix.lower()
    if suffix not in allowed_suffixes:
        raise ValueError(
            f"Cannot write {description} to {file.name}. "
            f"End the name in one of {' '.join(allowed_suffixes)}."
        )
    return suffix


def escape_label_text(text: str) -> str:
    """Escape `text` so that it shows literally inside one of Graphviz's HTML-like labels."""
    return html.escape(text).translate(_LABEL_ESCAPES)
