"""Data in each container type, and bad data and arguments, for `fit` and `predict`."""

from collections import deque
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from nn import (
    MLP,
    SGD,
    Layer,
    Module,
    Neuron,
    binary_cross_entropy,
    cross_entropy,
    fit,
    predict,
    squared_error,
)
from tests.support.reference_training import (
    BINARY_LABELS,
    CLASSES,
    X,
    assert_close,
    get_weights,
    wrap_as_custom,
)

INTEGER_X = np.abs(X * 80).round().clip(0, 255)
INDEX = np.random.default_rng(0).permutation(len(X))


def create_model(outputs=3):
    return MLP(3, [4, outputs], seed=0)


def train_and_predict(X, y):
    model = create_model()
    history = fit(model, X, y, epochs=2, batch_size=8, validation=(X, y), seed=0)
    return history, get_weights(model), predict(model, X).tolist()


def replace_entry(array, index, entry):
    rows = array.astype(object)
    rows[index] = entry
    return rows.tolist()


CONVERTERS = {
    "lists": lambda a: a.tolist(),
    "tuples": lambda a: tuple(tuple(row) if a.ndim > 1 else row for row in a),
    **{kind: lambda a, k=kind: a.astype(k) for kind in ("int64", "uint8", "float32", "object")},
    "columns": lambda a: np.asfortranarray(a.reshape(len(a), -1)),
    "read-only": lambda a: np.broadcast_to(a, a.shape),
    "decimals": np.vectorize(lambda number: Decimal(int(number))),
    "frames": lambda a: pd.DataFrame(a, index=INDEX),
    "nullable frames": lambda a: pd.DataFrame(a, index=INDEX).astype("Int64"),
    "a series": lambda a: pd.Series(a, index=INDEX, dtype="category") if a.ndim == 1 else a,
}


@pytest.mark.parametrize("name", CONVERTERS)
def test_each_container_type(name):
    assert train_and_predict(
        CONVERTERS[name](INTEGER_X), CONVERTERS[name](CLASSES)
    ) == train_and_predict(INTEGER_X, CLASSES)


def test_one_hot_targets_of_booleans():
    assert train_and_predict(X, pd.get_dummies(CLASSES)) == train_and_predict(X, CLASSES)


def test_a_flat_list_is_one_column_and_one_row_is_enough():
    model = MLP(1, [1], seed=0)
    fit(model, [2], [6], loss=squared_error, optimizer=SGD(model.parameters(), 0.2), epochs=1)
    assert predict(model, [2, 2]).tolist() == pytest.approx([6, 6])


@pytest.mark.parametrize("rows", [2, 23])
def test_one_value_predicts_a_flat_array_and_a_list_predicts_a_table(rows):
    for model in (create_model(1), Neuron(3), Neuron(3, lambda z: z)):
        assert predict(model, X[:rows]).shape == (rows,)
    assert predict(Layer(3, 1), X[:rows]).shape == (rows, 1)


def test_a_frame_keeps_the_column_order_of_training(tmp_path):
    frame, model = pd.DataFrame(X, columns=["a", "b", "c"]), create_model()
    fit(model, frame, CLASSES, epochs=1)
    model.save(tmp_path / "model.json")
    swapped = frame[["a", "c", "b"]]
    for call in (
        lambda: predict(model, swapped),
        lambda: predict(MLP.load(tmp_path / "model.json"), swapped),
        lambda: fit(model, swapped, CLASSES, epochs=1),
        lambda: fit(create_model(), frame, CLASSES, epochs=1, validation=(swapped, CLASSES)),
    ):
        with pytest.raises(ValueError, match=r"column 'c'.*\['a', 'b', 'c'\]"):
            call()
    for unnamed in (X, pd.DataFrame(X)):
        assert_close(predict(model, unnamed), predict(model, frame))


def test_predict_works_in_chunks():
    model, many = MLP(3, [200, 2], seed=0), np.tile(X, (500, 1))
    assert_close(predict(model, many), np.tile(predict(model, X), (500, 1)))


BAD_X = {
    "nan": (replace_entry(X, (5, 1), np.nan), r"X\[5\]\[1\] is nan"),
    "inf": (replace_entry(X, (5, 1), -np.inf), r"X\[5\]\[1\] is -inf"),
    "None": (replace_entry(X, (5, 1), None), r"X\[5\]\[1\] is None"),
    "text": (replace_entry(X, (5, 1), "1.5"), r"X\[5\]\[1\] is '1.5'"),
    "complex": (replace_entry(X, (5, 1), 1j), r"X\[5\]\[1\] is 1j"),
    "pd.NA": (pd.DataFrame(replace_entry(X, (5, 1), pd.NA)), r"X\[5\]\[1\] is <NA>"),
    "masked": (np.ma.masked_equal(X, X[5, 1]), r"X\[5\]\[1\] is nan"),
    "masked rows": (list(np.ma.masked_equal(X, X[5, 1])), r"X\[5\]\[1\] is nan"),
    "masked rows in a deque": (deque(np.ma.masked_equal(X, X[5, 1])), r"X\[5\]\[1\] is nan"),
    "ragged": ([*X[:-1].tolist(), [1, 2]], "differ in length"),
    "no rows": (X[:0], "empty"),
    "no list": (None, "must be a list.*not a NoneType"),
    "one number": (1.5, "must be a list.*not a float"),
    "an iterator": (zip(*X.T), "must be a list.*not a zip"),
    "flat": (X[:, 0], r"3 inputs, not 1.*one example is \[\["),
    "images": (X.reshape(23, 3, 1), "Flatten"),
    "too narrow": (X[:, :2], "3 inputs, not 2"),
}


@pytest.mark.parametrize("name", BAD_X)
def test_bad_inputs(name):
    (bad, message), model = BAD_X[name], create_model()
    for call in (
        lambda: fit(model, bad, CLASSES, epochs=1),
        lambda: fit(model, X, CLASSES, epochs=1, validation=(bad, CLASSES)),
        lambda: predict(model, bad),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    assert get_weights(model) == get_weights(create_model())


def reciprocal(z, y):
    return z * z / y


BAD_Y = {
    "too few": (3, cross_entropy, CLASSES[1:], "23 rows but y has 22"),
    **{k: (3, cross_entropy, replace_entry(CLASSES, 17, k), "from 0 to 2") for k in (-1, 3, 1.5)},
    "cat": (3, cross_entropy, replace_entry(CLASSES, 17, "cat"), r"y\[17\] is 'cat'"),
    "nan": (3, cross_entropy, replace_entry(CLASSES, 17, np.nan), r"y\[17\] is nan"),
    "short one-hot": (3, cross_entropy, np.eye(2)[BINARY_LABELS], "2 entries for 3"),
    "all-hot": (3, cross_entropy, replace_entry(np.eye(3)[CLASSES], 17, 1), "sum to 1"),
    "one logit": (1, cross_entropy, BINARY_LABELS, "binary_cross_entropy"),
    "±1": (1, binary_cross_entropy, replace_entry(BINARY_LABELS, 17, -1), "from 0 to 1"),
    "an index": (3, squared_error, CLASSES, "one target per output"),
    "division": (1, reciprocal, replace_entry(BINARY_LABELS + 1, 17, 0), r"divide\(.*0\.0\)"),
    "logarithm": (
        1,
        lambda z, y: (y + z * 0).log(),
        replace_entry(BINARY_LABELS + 1, 17, 0),
        r"log\(0\.0\)",
    ),
    "root": (
        1,
        lambda z, y: (y + z * 0) ** 0.5,
        replace_entry(BINARY_LABELS + 1, 17, -4),
        r"power\(-4",
    ),
    "overflow": (
        1,
        lambda z, y: (y + z * 0).exp().tanh(),
        replace_entry(BINARY_LABELS, 17, 710),
        r"exp\(710",
    ),
}


@pytest.mark.parametrize("in_validation", [False, True])
@pytest.mark.parametrize("name", BAD_Y)
def test_bad_targets_raise_alike_on_every_path_and_change_nothing(name, in_validation):
    outputs, loss, y, message = BAD_Y[name]
    data, validation = ((X[:9], y[:9]), (X, y)) if in_validation else ((X, y), None)
    kinds = set()
    for version, trace in (
        (loss, False),
        (wrap_as_custom(loss), False),
        (wrap_as_custom(loss), True),
    ):
        model, options = (
            create_model(outputs),
            {"validation": validation, "seed": 0, "trace": trace},
        )
        with pytest.raises((TypeError, ValueError), match=message) as error:
            fit(model, *data, loss=version, epochs=1, batch_size=4, **options)
        assert get_weights(model) == get_weights(create_model(outputs))
        kinds.add(error.type)
    assert len(kinds) == 1


@pytest.mark.parametrize("trace", [False, True])
def test_an_infinite_slope_names_its_op(trace):
    def loss(z, y):
        return (y + z * 0).sqrt()

    with pytest.raises(ArithmeticError, match=r"sqrt\(0\.0\) has no finite real slope"):
        fit(
            create_model(1),
            X,
            replace_entry(BINARY_LABELS + 1, 17, 0),
            loss=loss,
            epochs=1,
            trace=trace,
        )


@pytest.mark.parametrize("rows", [slice(None), slice(15, 20)])
def test_predict_refuses_an_overflow_even_if_tanh_would_hide_it(rows):
    model = MLP(3, [2, 1], "tanh")
    model.layers[0].weights = np.full((2, 3), 1e10)
    with pytest.raises(ArithmeticError, match="dot"):
        predict(model, replace_entry(X, (17, 0), 1e300)[rows])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": -1}, "epochs must"),
        ({"epochs": 2.5}, "epochs must"),
        ({"batch_size": 0}, "batch_size must"),
        ({"patience": 2}, "Pass validation"),
        ({"patience": 0, "validation": (X, CLASSES)}, "patience must"),
        ({"validation": 0.2}, "must be a pair"),
        ({"seed": -1}, "seed must.*not -1"),
        ({"seed": "a"}, "seed must.*not 'a'"),
        ({"lr": -1}, "lr must"),
        ({"lr": 0.1, "optimizer": SGD(create_model().parameters())}, "lr=0.1.*optimizer="),
        ({"on_epoch": 5}, "not callable"),
        ({"optimizer": "adam"}, r"zero_grad\(\) and step"),
        ({"optimizer": SGD}, r"zero_grad\(\) and step"),
        ({"optimizer": SGD(create_model().parameters(), 0.1)}, "none of this model's"),
        ({"loss": "mse"}, "loss must be a function"),
        ({"loss": lambda z, y: z}, "one number per example"),
        ({"loss": lambda z, y: None}, "must be numbers"),
        ({"loss": lambda z, y: (z[0].data - y) ** 2}, "no gradient"),
    ],
)
def test_bad_arguments(options, message):
    model = create_model()
    with pytest.raises((TypeError, ValueError), match=message):
        fit(model, X, CLASSES, **{"epochs": 1, **options})
    assert get_weights(model) == get_weights(create_model())


def test_a_model_without_parameters_is_refused():
    with pytest.raises(ValueError, match="model has no parameters"):
        fit(Module(), X, CLASSES, epochs=1)


@pytest.mark.parametrize("model", [lambda x: x, MLP])
def test_the_model_must_be_a_module(model):
    for call in (lambda: predict(model, X), lambda: fit(model, X, CLASSES, epochs=1)):
        with pytest.raises(TypeError, match="must be a Module"):
            call()
