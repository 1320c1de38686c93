"""No planted mistake passes, and no right gradient is called wrong."""

import numpy as np
import pytest

from autograd import gradcheck
from tests.support.numpy_networks import create_network, run_check
from tests.support.seeds import each_seed

MISTAKES = {
    "zeroed": np.zeros_like,
    "doubled": lambda gradient: 2 * gradient,
    "negated": np.negative,
    "transposed": lambda gradient: gradient.T.reshape(gradient.shape),
}


@each_seed(quick=1, total=12)
@pytest.mark.parametrize("activation", ["relu", "tanh"])
@pytest.mark.parametrize(("scale", "input_scale"), [(1, 1), (0.01, 1), (0.01, 0.01)])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_each_mistake_in_each_array(dtype, scale, input_scale, activation, seed):
    f, arrays, gradients = create_network(seed, dtype, scale, activation, input_scale)
    may_be_refused = {"refused"} if dtype is np.float32 else set()
    for array, gradient in zip(arrays, gradients):
        assert run_check(f, array, gradient) in {"passed"} | may_be_refused
        for name, plant in MISTAKES.items():
            if not np.array_equal(plant(gradient), gradient):
                assert run_check(f, array, plant(gradient)) in {"failed"} | may_be_refused, name


def test_a_check_that_could_not_have_failed_asks_for_float64():
    x = np.ones(2, np.float32)
    with pytest.raises(ValueError, match=r"In float32.* gradient for x.*\.astype\(np\.float64\)"):
        gradcheck(lambda: 1000 + 1e-5 * x.sum(), x, [0, 0])
