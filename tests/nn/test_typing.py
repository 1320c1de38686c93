"""What a type checker knows about nn, and that the manual's examples pass it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mypy")

ROOT = Path(__file__).parents[2]

# Under --strict, an unused "type: ignore" is an error, so each marked line must be rejected.
PROGRAM = """
from typing import assert_type
import numpy as np
from autograd import Value
from nn import MLP, SGD, Adam, History, Layer, Neuron, fit, predict
from nn import binary_cross_entropy, cross_entropy, softmax, squared_error

model, X, y = MLP(2, [3, 2]), [[0.0, 1.0]], [1]
SGD(42)  # type: ignore[arg-type]
Adam(model)  # type: ignore[arg-type]
SGD(model.parameters(), lr="0.1")  # type: ignore[arg-type]
MLP(2, 3)  # type: ignore[arg-type]
fit(model, X, y, epochs=1, optimizer="adam")  # type: ignore[arg-type]
fit(model, X, y, epochs=1, loss="mse")  # type: ignore[arg-type]
fit(model, None, y, epochs=1)  # type: ignore[arg-type]
fit(len, X, y, epochs=1)  # type: ignore[arg-type]
Layer(2, 2).weight = [[1, 1], [1, 1]]  # type: ignore[attr-defined]
Layer(2, 2).weights = [[1, 1], [1, 1]]

logits = Layer(2, 3)([1, 2])
assert_type(Neuron(2)(np.ones(2)), Value)
assert_type(softmax(logits), list[Value])
assert_type(softmax([2, 1]), list[float])
assert_type(cross_entropy(logits, np.int64(0)), Value)
assert_type(cross_entropy([2.0, 1.0], 0), float)
assert_type(binary_cross_entropy(logits[0], 1), Value)
assert_type(binary_cross_entropy(0.5, 1), float)
assert_type(squared_error(logits, [1, 2, 3]), Value)
assert_type(squared_error(1.5, 1), float)
assert_type(fit(model, X, y, epochs=1, loss=squared_error), History)
assert_type(predict(model, X), np.typing.NDArray[np.float64])
assert_type(model.named_parameters(), list[tuple[str, Value]])
"""


def read_examples(page_name):
    """Return a page's examples as one program, with the prompts and output of a REPL removed."""
    text = (ROOT / "docs" / page_name).read_text(encoding="utf-8")
    lines = []
    for example in re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE):
        lines += re.findall(r"^>>> (.*)", example, re.MULTILINE) or example.splitlines()
    assert lines
    return "\n".join(lines)


@pytest.mark.slow
def test_mypy_rejects_misuse_and_accepts_the_manual(tmp_path):
    programs = {
        "program.py": PROGRAM,
        "training_examples.py": read_examples("training.md"),
        "model_file_examples.py": read_examples("model-file.md"),
    }
    for name, source in programs.items():
        (tmp_path / name).write_text(source, encoding="utf-8")
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
