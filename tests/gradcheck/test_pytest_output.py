"""What a failing check shows under pytest's default settings."""

import subprocess
import sys
from pathlib import Path

import pytest

from autograd import Value, assert_gradients_close

DEMO_PATH = Path(__file__).parents[2] / "demos" / "test_my_backprop.py"
PLAIN_ASSERT_TEST = """
from autograd import gradcheck

def test_with_a_plain_assert():
    W, b = rng.normal(size=(3, 2)), rng.normal(size=2)
    assert gradcheck(compute_loss, [W, b], compute_gradients(W, b))
"""


def run_pytest(directory, source):
    (directory / "test_example.py").write_text(source, encoding="utf-8")
    command = [sys.executable, "-m", "pytest"]
    return subprocess.run(command, cwd=directory, capture_output=True, encoding="utf-8")


def test_the_demo_passes(tmp_path):
    result = run_pytest(tmp_path, DEMO_PATH.read_text(encoding="utf-8"))
    assert result.returncode == 0, result.stdout


def test_the_mistake_that_the_demo_suggests_is_named(tmp_path, monkeypatch):
    monkeypatch.delenv("CI", raising=False)  # in CI, pytest truncates less
    source = DEMO_PATH.read_text(encoding="utf-8").replace("H**2) / len(X)", "H**2)")
    output = run_pytest(tmp_path, source + PLAIN_ASSERT_TEST).stdout
    helper_output, plain_output = output.split("_ test_with_a_plain_assert _")
    for section in (helper_output, plain_output):
        headline = next(line for line in section.splitlines() if line.startswith("E "))
        assert "] is wrong: backprop " in headline and ", numeric " in headline
        assert "The claim is 8 times too large" in headline
    assert "E       input " in helper_output and "E       2 wrong." in helper_output
    assert "api.py" not in helper_output


def test_assert_gradients_close_raises_only_for_a_wrong_gradient():
    w = Value(3)
    assert assert_gradients_close(lambda: w * w, [w]) is None
    with pytest.raises(AssertionError, match=r"^w is wrong: backprop 3, numeric 6\. .* too small"):
        assert_gradients_close(lambda: w * w.detach(), [w])
