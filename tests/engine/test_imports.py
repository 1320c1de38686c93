"""The engine, gradcheck and nn work with the lessons' directory deleted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import autograd

ROOT = Path(autograd.__file__).parent.parent
PROGRAM = """
import pickle, sys
from pathlib import Path
import autograd, nn
from autograd import Value, grad, gradcheck

assert Path(autograd.__file__).parent.parent == Path(nn.__file__).parent.parent == Path.cwd()
w = Value(3)
(w * w).backward()
assert w.grad == grad(w * w, [w])[0].data == 6
report = gradcheck(lambda: (w * w).tanh(), [w])
assert report and [row.name for row in report.rows] == ["w"] and "ok" in str(report)

X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
model = nn.MLP(2, [8, 2], "tanh", seed=0)
history = nn.fit(model, X, y, optimizer=nn.Adam(model.parameters(), 0.05), epochs=200, seed=0)
own_loss = lambda z, t: nn.squared_error(nn.softmax(z)[1], t) + nn.binary_cross_entropy(z[1], t)
for trace in (False, True):
    optimizer = nn.SGD(model.parameters())
    nn.fit(model, X, y, loss=own_loss, optimizer=optimizer, epochs=1, trace=trace)
model.save("model.json")
for restored in (nn.MLP.load("model.json"), pickle.loads(pickle.dumps(model))):
    assert nn.predict(restored, X).argmax(axis=1).tolist() == y
assert model.summary().endswith("= 42") and str(nn.diagnose(model, X, y))
assert history.plot().lines and nn.plot_boundary(model, X, y).collections

try:
    autograd.explain
except ImportError:
    print("All but the lessons work")
"""


@pytest.mark.skipif(sys.version_info < (3, 15), reason="Python 3.14 has no lazy imports")
@pytest.mark.slow
def test_all_but_the_lessons_works_without_them(tmp_path):
    lessons = autograd.explain.__module__.split(".")[1]
    for package in ("autograd", "nn"):
        shutil.copytree(ROOT / package, tmp_path / package)
    shutil.rmtree(tmp_path / "autograd" / lessons)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    command = [sys.executable, "-c", PROGRAM]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert run.stdout == "All but the lessons work\n", run.stderr
