"""Every example in the README and the manual runs, and the reference misses no public name."""

import doctest
import inspect
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import autograd
import nn

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def read(name):
    return PAGES[name].read_text(encoding="utf-8")


def examples(name):
    return re.findall(r"^```python\n(.*?)^```", read(name), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("name", [*filter(examples, PAGES)])
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for example in examples(name):
        if "import torch" in example and not find_spec("torch"):
            pytest.skip("The examples up to the one that needs PyTorch passed")
        if ">>>" in example:
            example = re.sub(r"\n\n(?=[^>])", "\n<BLANKLINE>\n", example)
            session = doctest.DocTestParser().get_doctest(example, namespace, name, name, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE)
            assert runner.run(session, clear_globs=False).failed == 0
            namespace = session.globs
        else:
            exec(example, namespace)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    links = re.findall(r"\]\(([^)#:]+)[)#]", read(name))
    assert [link for link in links if not (PAGES[name].parent / link).exists()] == []


def test_every_public_name_and_demo_is_listed():
    reference = read("reference.md")
    assert [n for n in autograd.__all__ + nn.__all__ if not re.search(rf"`{n}\b", reference)] == []
    assert [d for d in ROOT.glob("demos/[0-9]*.py") if d.name not in read("README.md")] == []


@pytest.mark.parametrize("package", [autograd, nn])
def test_a_repl_can_show_every_public_signature(package):
    """It cannot if an annotation names a type that is imported only for type checkers."""
    public_objects = [getattr(package, name) for name in package.__all__]
    methods = [
        method
        for cls in filter(inspect.isclass, public_objects)
        for name, method in vars(cls).items()
        if name == "__init__" or not name.startswith("_")
    ]
    functions = filter(inspect.isfunction, public_objects + methods)
    assert len(list(map(inspect.signature, functions))) > 10
