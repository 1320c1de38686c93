"""`print` and `.play()`."""

import io
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest

from autograd import explain
from tests.support.programs import PROGRAMS, explain_named_program

SCRIPT = """
from autograd import *
x, y, w1, w2 = Value(1), Value(1), Value(0.5), Value(3)
h = w1 * x
y_hat = w2 * h
L = 0.5 * (y_hat - y) ** 2
explain(L, [w1, w2], 0.1).play()
print("finished")
"""


def test_play_prints_straight_through_without_a_terminal(chain, capsys, tmp_path):
    explanation = explain(chain.L)
    explanation.play()
    explanation.save(tmp_path / "chain.txt")
    saved = (tmp_path / "chain.txt").read_text(encoding="utf-8")
    assert capsys.readouterr().out == f"{explanation}\n" == saved
    assert all(step.text.splitlines()[0] in saved for step in explanation.steps)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_is_not_utf8(encoding):
    env = os.environ | {"PYTHONIOENCODING": encoding}
    output = subprocess.check_output([sys.executable, "-c", SCRIPT], env=env, input=b"")
    assert b"dL/dw1 = dL/dh * dh/dw1 = 1.5 * 1 = 1.5" in output
    assert b"L = (1/2)(y_hat - y)^2" in output


@pytest.mark.parametrize("ending", ["q", "\x03", "\x04"])
@pytest.mark.slow
def test_keys_in_a_real_terminal(ending):
    pexpect = pytest.importorskip("pexpect")
    if not hasattr(pexpect, "spawn"):
        pytest.skip("This system has no pseudo-terminals")
    child = pexpect.spawn(sys.executable, ["-c", SCRIPT], encoding="utf-8")
    screens = []
    for key in [" ", "\x1b[C", "\r", "\x1b[D", "b", ending]:
        child.expect_exact("q: quit]")
        screens.append(child.before)
        child.waitnoecho()
        child.send(key)
    child.expect(pexpect.EOF)
    assert [re.search(r"Step (\d+)", text)[1] for text in screens] == list("123432")
    assert "1 × (1.5 − 1) = 0.5" in screens[3]
    assert child.before.strip() == "finished"


class IdleInput(io.StringIO):
    """Input that says it is a terminal, and has no file descriptor."""

    def isatty(self):
        return True


def get_shown_steps(capsys):
    return "".join(re.findall(r"Step (\d+)", capsys.readouterr().out))


@pytest.mark.parametrize("ending", ["q\n\n", ""])
def test_idle_steps_a_line_at_a_time(chain, monkeypatch, capsys, ending):
    monkeypatch.setattr(sys, "stdin", IdleInput("\n\nb\n" + ending))
    explain(chain.L).play()
    assert get_shown_steps(capsys) == "1232"


@pytest.mark.parametrize("prefix", ["\x00", "\xe0"])
def test_the_arrow_keys_of_windows(chain, monkeypatch, capsys, prefix):
    right, left, up = prefix + "M", prefix + "K", prefix + "H"
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True, fileno=lambda: 0))
    monkeypatch.setattr("click.getchar", iter([right, right, left, up, "q"]).__next__)
    explain(chain.L).play()
    assert get_shown_steps(capsys) == "12321"


@pytest.mark.parametrize(
    ("reads", "expected"),
    [
        (["   ", "\x1b[D\x1b[D", "q"], "123432"),
        (["\x1b[C\x1b[6~b", "\x1bOD"], "12321"),
        ([" \x03 "], "12"),
        (["  ", "\x1b[D\x1b[", ""], "1232"),
    ],
)
def test_several_keys_in_one_read(chain, monkeypatch, capsys, reads, expected):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True, fileno=lambda: 0))
    monkeypatch.setattr("click.getchar", iter([*reads, ""]).__next__)
    explain(chain.L).play()
    assert get_shown_steps(capsys) == expected


def format_in_ascii(explanation, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", SimpleNamespace(encoding="ascii"))
        return repr(explanation)


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_symbol_has_an_ascii_spelling(name, monkeypatch):
    text = format_in_ascii(explain_named_program(name), monkeypatch)
    assert text.isascii() and "\\N{" not in text


def test_layers_in_ascii(monkeypatch):
    text = format_in_ascii(explain_named_program("arrays"), monkeypatch)
    assert "delta_(1) = (W_(2)^T delta_(2)) o ReLU'(z_(1))" in text
    assert "[   2]  =  [  1   0.5]  [1]  +  [   0]" in text
    assert "3x2" in text
