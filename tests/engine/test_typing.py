"""What a type checker knows about the engine."""

import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("mypy")

# Under --strict, an unused "type: ignore" is an error, so each marked line must be rejected.
PROGRAM = """
from typing import assert_type
from autograd import Value, define_op, dot, maximum

x = Value(1)
x + "text"  # type: ignore[operator]
x.exp(1)  # type: ignore[call-arg]
x.gradient  # type: ignore[attr-defined]
Value("1")  # type: ignore[arg-type]
assert_type(2 * x + x**2, Value)
assert_type(dot([x, x], [x, x]), Value)
assert_type(dot([1.0, 2.0], [x, x]), Value)
assert_type(dot([1.0], [2.0]), float)
assert_type(maximum(0, x), Value)
assert_type(define_op("double", lambda m, x: 2 * x, lambda m, out, x: [2])(x), Value)
"""


@pytest.mark.slow
def test_mypy_rejects_misuse_and_infers_results(tmp_path):
    program_path = tmp_path / "program.py"
    program_path.write_text(PROGRAM)
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", program_path]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
