"""`gradcheck` on gradients that the user worked out: in NumPy, or with a Value of their own."""

from types import SimpleNamespace

import numpy as np
import pytest

from autograd import UndefinedError, Value, gradcheck
from tests.support.numpy_networks import create_network, run_check


def get_verdicts(*arguments):
    return [row.verdict for row in gradcheck(*arguments).rows]


@pytest.mark.parametrize("seed", range(10))
def test_right_gradients_are_ok(seed):
    assert get_verdicts(*create_network(seed)) == ["ok"] * 3


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.float16])
@pytest.mark.parametrize("scale", [0.01, 1, 5])
def test_no_false_alarm_at_any_precision_or_scale(dtype, scale):
    for seed in range(8):
        outcome = run_check(*create_network(seed, dtype, scale))
        assert outcome == "passed" if dtype is np.float64 else outcome != "failed", seed


@pytest.mark.parametrize("seed", range(10))
def test_float32_tells_a_right_gradient_from_one_that_is_a_little_off(seed):
    f, arrays, gradients = create_network(seed, np.float32)
    assert get_verdicts(f, arrays, gradients) == ["ok"] * 3
    assert "ok" not in get_verdicts(f, arrays, [1.02 * each for each in gradients])


@pytest.mark.parametrize("seed", range(8))
def test_float32_inside_f_raises_no_false_alarm(seed):
    loss, narrow, gradients = create_network(seed, np.float32)
    wide = [array.astype(float) for array in narrow]

    def f():
        for copy, array in zip(narrow, wide):
            copy[...] = array
        return float(loss())

    assert set(get_verdicts(f, wide, [each.tolist() for each in gradients])) <= {"ok", "rounding"}


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    ("plant_mistake", "hint"),
    [
        (lambda dW: dW.T, "The claim is transposed."),
        (lambda dW: -dW, "The claim has the wrong sign."),
        (lambda dW: dW * 8, "8 times too large."),
        (lambda dW: dW / -2, "2 times too small, and has the wrong sign."),
        (lambda dW: dW * 1.3, "1.3 times too large."),
        (lambda dW: dW * 0, "The claim is 0."),
    ],
)
def test_a_mistake_is_named(dtype, plant_mistake, hint):
    for seed in range(3):
        f, arrays, (dW, db, dV) = create_network(seed, dtype)
        report = gradcheck(f, arrays, [plant_mistake(dW), db, dV])
        assert [row.verdict == "wrong" for row in report.rows] == [True, False, False]
        assert not report and hint in report.rows[0].hint and hint in str(report)


def test_a_factor_is_not_blamed_on_examples_that_f_does_not_have():
    w = np.array([1.0, -3.0])
    [row] = gradcheck(lambda: 0.5 * (w**2).sum(), w, 2 * w).rows
    assert row.hint.startswith("The claim is 2 times too large.")
    assert "1/2" in row.hint and "examples" not in row.hint


def test_the_advice_names_the_claims_that_are_right():
    f, (W, b, V), (dW, db, dV) = create_network(0)
    advice = str(gradcheck(f, [W, b, V], [dW + 1, db, dV]))
    assert "1 wrong. It is right for b, V. So look past the lines that those share" in advice
    advice = str(gradcheck(f, [W, b], [dW + 1, db + 1]))
    assert "2 wrong. Go through your backward pass, starting from the output." in advice


def test_a_smooth_network_gets_no_advice_about_kinks():
    f, (W, _, _), (dW, _, _) = create_network(0, activation="tanh")
    report = gradcheck(f, W, dW + 1)
    assert not report and "kink" not in str(report)


def test_an_array_is_summed_up_by_its_worst_entry_and_no_hint_is_invented():
    f, (W, _, _), (dW, _, _) = create_network(0)
    true = dW[1, 2]
    dW[0, 0] += 0.001
    dW[1, 2] += 0.01
    [row] = gradcheck(f, W, dW).rows
    assert (row.name, row.verdict, row.hint) == ("W[1, 2]", "wrong", "")
    assert (row.backprop, row.numeric) == pytest.approx((true + 0.01, true))


def test_kinks_and_edges_are_not_called_wrong():
    x = np.array([1.0, 0.0])
    [row] = gradcheck(lambda: np.maximum(x, 0).sum(), x, [1, 0]).rows
    assert (row.name, row.verdict) == ("x[1]", "kink")
    assert get_verdicts(lambda: (x**1.5).sum(), x, [1.5, 0]) == ["edge"]


def test_an_f_that_reads_a_copy_is_pointed_out():
    x = np.array([1.0, 2.0])
    copied = x.copy()
    assert "or a copy of it" in gradcheck(lambda: copied @ copied, x, 2 * x).rows[0].hint


def test_dicts_name_the_rows():
    f, arrays, gradients = create_network(0)
    claimed = dict(zip("Vbw", gradients[::-1]))
    rows = gradcheck(f, dict(zip("wbV", arrays)), claimed).rows
    assert [(row.name[0], row.verdict) for row in rows] == [("w", "ok"), ("b", "ok"), ("V", "ok")]


def test_any_object_with_data():
    a, b = SimpleNamespace(data=3), Value(2)
    tensor = SimpleNamespace(data=np.array([1.0, 2.0]))

    def f():
        return SimpleNamespace(data=a.data**2 * b.data + tensor.data.prod())

    assert get_verdicts(f, [a, b, tensor], [12, Value(9), [2, 1]]) == ["ok"] * 3
    rows = gradcheck(f, [a, b], [6, 7.7]).rows
    assert [(row.name, row.verdict) for row in rows] == [("a", "wrong"), ("b", "wrong")]
    assert "2 times too small" in rows[0].hint and rows[1].hint == ""
    assert type(a.data) is int


def test_a_view_is_perturbed_in_place_and_f_may_overwrite_the_claim():
    matrix, gradients = np.arange(1.0, 7).reshape(2, 3), np.zeros((2, 2))
    view = matrix[:, ::2].T

    def f():
        gradients[...] = 2 * view
        return (matrix**2).sum()

    f()
    assert get_verdicts(f, view, gradients) == ["ok"]


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_the_arrays_are_restored_whatever_happens(error, dtype):
    x = np.array([0.1, 0.7], dtype)
    before = x.copy()

    def f():
        if x[1] < before[1]:
            x[0] = 9
            raise error
        return x.sum()

    with pytest.raises(error):
        gradcheck(f, x, [1, 1])
    assert x.tobytes() == before.tobytes()


def test_round_numbers_are_not_taken_for_float32():
    x = np.array([1.0, 2.0])
    assert get_verdicts(lambda: x @ x, x, [2, 4.0001]) == ["wrong"]


def test_a_random_or_undefined_f_is_refused():
    x, rng = np.ones(2), np.random.default_rng(0)
    with pytest.raises(ValueError, match="different results"):
        gradcheck(lambda: x @ rng.random(2), x, [1, 1])
    with pytest.raises(UndefinedError, match="not a finite"):
        gradcheck(lambda: np.log(-x).sum(), x, [1, 1])


@pytest.mark.parametrize(
    ("wrt", "claimed", "cause"),
    [
        (np.array([1, 2]), [1, 1], r"is array\(.*dtype=float"),
        (np.broadcast_to(1.0, 2), [1, 1], "writable"),
        ([2.0], [1], "0, which cannot be perturbed in place"),
        (np.float64(2), 1, "float64.*cannot be perturbed in place"),
        ([[1.0, 2.0]], [[1, 1]], "], which cannot be perturbed in place"),
        ([np.ones(2)], [1, 1], "1 items, and claimed 2"),
        ([], [], "wrt is empty"),
        (np.ones(2), np.ones((8, 2)), r"shape \(8, 2\), but .* has shape \(2,\)"),
        (np.ones((3, 2)), np.ones((2, 3)), "transpose it"),
        (np.ones(2), [1, np.nan], "finite numbers"),
        ([np.ones(2)], [None], "finite numbers"),
        ({"W": np.ones(2)}, {"dW": np.ones(2)}, "the keys of wrt"),
        (np.ones(2), [1, 1], "f must return one number"),
    ],
)
def test_bad_arguments(wrt, claimed, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        gradcheck(lambda: np.ones(2), wrt, claimed)


def test_a_loss_returned_with_its_cache():
    w = np.ones(2)
    with pytest.raises(TypeError, match=r"f must return one number.*tuple"):
        gradcheck(lambda: (w.sum(), w), w, [1, 1])


@pytest.mark.parametrize(("point", "claim"), [(1.0, 2.718), ([1.0, 2.0], [2.718, 7.389])])
def test_a_rounded_claim_is_called_close(point, claim):
    w = np.array(point)
    [row] = gradcheck(lambda: np.exp(w).sum(), [w], [claim]).rows
    assert row.verdict == "wrong" and "close" in row.hint
