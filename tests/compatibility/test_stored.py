"""Files from each release open whole, and go on as they did in that release."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

from autograd.extend import is_parameter
from nn import MLP, History, cross_entropy, predict
from tests.compatibility import stored
from tests.compatibility.stored import (
    DATA_DIRECTORY,
    OPTIMIZERS,
    X,
    compute_derivatives,
    continue_training,
)

each_release = pytest.mark.parametrize("version", ["0.1", "0.2", "0.3"])
since_0_2 = pytest.mark.parametrize("version", ["0.2", "0.3"])
with_and_without_repickling = pytest.mark.parametrize("is_repickled", [False, True])


@pytest.fixture(autouse=True)
def register_stored_module(monkeypatch):
    """The fixtures name their user-defined op as `stored.cube`."""
    monkeypatch.setitem(sys.modules, "stored", stored)


def load_object(version, name, is_repickled=False):
    loaded = pickle.loads((DATA_DIRECTORY / f"stored-{version}.pickle").read_bytes())[name]
    return pickle.loads(pickle.dumps(loaded)) if is_repickled else loaded


def load_expected(version, name):
    return json.loads((DATA_DIRECTORY / f"stored-{version}.expected.json").read_text())[name]


def load_result(version, name):
    pickles = pickle.loads((DATA_DIRECTORY / f"results-{version}.pickle").read_bytes())
    return pickle.loads(pickles[name])


@each_release
@with_and_without_repickling
@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_model_and_its_optimizer_continue_training(version, name, is_repickled):
    model, optimizer = load_object(version, name, is_repickled)
    assert model.parameters() == optimizer.params
    assert all(map(is_parameter, optimizer.params))
    expected = load_expected(version, name)
    assert continue_training(model, optimizer) == pytest.approx(expected, rel=1e-10)


@each_release
def test_a_model_file(version):
    model = MLP.load(DATA_DIRECTORY / f"stored-{version}.model.json")
    np.testing.assert_allclose(predict(model, X), load_expected(version, "outputs"), rtol=1e-12)


@since_0_2
@with_and_without_repickling
def test_a_graph_with_every_op(version, is_repickled):
    output, leaves = load_object(version, "graph", is_repickled)
    assert leaves[0].label == "a"
    expected = load_expected(version, "graph")
    assert compute_derivatives(output, leaves) == pytest.approx(expected, rel=1e-10)


@since_0_2
def test_a_history_that_the_user_constructed(version):
    assert load_object(version, "history") == History([2.0, 1.0], [3.0, 2.5])


@each_release
def test_a_history_from_fit(version):
    history = load_result(version, "history")
    assert (len(history.loss), history.val_loss) == (2, [])
    assert f"{history.loss[-1]:.4g}" in repr(history)


@each_release
def test_plain_probabilities(version):
    probabilities = load_result(version, "probabilities")
    assert probabilities == pytest.approx([0.268941, 0.731059], abs=1e-6)
    with pytest.raises(ValueError, match="Applied twice"):
        cross_entropy(probabilities, 0)


@each_release
def test_a_gradcheck_report(version):
    report = load_result(version, "report")
    [row] = report.rows
    assert (row.name, row.backprop, row.verdict) == ("w", 3, "wrong")
    assert row.numeric == pytest.approx(6)
    assert not report and "1 wrong" in str(report)


@each_release
def test_a_summary(version):
    assert repr(load_result(version, "summary")).endswith("9 + 12 = 21")


@since_0_2
def test_a_mark(version):
    mark = load_result(version, "mark")
    assert not mark and not mark.too_rough
    assert "sign" in mark.mistake and mark.mistake in str(mark)


@since_0_2
def test_slips(version):
    [slip] = [slip for slip in load_result(version, "slips") if slip.answer == -20][:1]
    assert slip.name and "sign" in slip.sentence


def test_a_diagnosis():
    diagnosis = load_result("0.3", "diagnosis")
    assert "dead" in [finding.name for finding in diagnosis.findings]
    assert len(diagnosis.layers) == 2 and f"{diagnosis.loss:.4g}" in str(diagnosis)
    assert (diagnosis.accuracy, diagnosis.experiments) == (None, ())


@pytest.mark.slow
@each_release
def test_each_result_loads_before_the_library_is_imported(version):
    program = "import pickle, sys; pickle.loads(sys.stdin.buffer.read())"
    pickles = pickle.loads((DATA_DIRECTORY / f"results-{version}.pickle").read_bytes())
    for content in pickles.values():
        subprocess.run([sys.executable, "-c", program], input=content, check=True)
