"""The jobs of training.py, written with NumPy, PyTorch, scikit-learn and JAX.

Every contender uses a ReLU network in float64. A `fit_*` function builds the model, shuffles each
epoch and returns the last epoch's mean loss. A `prepare_*` function returns a call that predicts.
"""

import warnings
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

EPOCHS = 50
LEARNING_RATE = 0.01


class Task(NamedTuple):
    """A classification problem, and how to train on it."""

    sizes: tuple[int, ...]  # of the input and of each layer
    X: np.ndarray
    y: np.ndarray
    batch_size: int = 32
    optimizer: str = "Adam"  # or "SGD"


def split_into_batches(task, rng):
    order = rng.permutation(len(task.X))
    return np.split(order, range(task.batch_size, len(order), task.batch_size))


def create_parameters(sizes, rng):
    """Return each layer's weight matrix and bias vector, in one flat list."""
    parameters = []
    for nin, nout in pairwise(sizes):
        parameters += [rng.normal(0, (2 / nin) ** 0.5, (nin, nout)), np.zeros(nout)]
    return parameters


def compute_activations(parameters, X, maximum=np.maximum):
    """Return the input of each layer, and then the logits."""
    activations = [X]
    for index in range(0, len(parameters) - 2, 2):
        activations.append(maximum(activations[-1] @ parameters[index] + parameters[index + 1], 0))
    return [*activations, activations[-1] @ parameters[-2] + parameters[-1]]


# NumPy, with backprop written by hand


def compute_loss_and_gradients(parameters, X, y):
    """Return the batch's total loss, and the gradients of its mean loss."""
    *inputs, logits = compute_activations(parameters, X)
    rows = np.arange(len(X))
    delta = np.exp(logits - logits.max(axis=1, keepdims=True))
    delta /= delta.sum(axis=1, keepdims=True)
    total_loss = -np.log(delta[rows, y]).sum()
    delta[rows, y] -= 1
    delta /= len(X)
    gradients = []
    for index in reversed(range(len(inputs))):
        gradients[:0] = inputs[index].T @ delta, delta.sum(axis=0)
        if index:
            delta = (delta @ parameters[2 * index].T) * (inputs[index] > 0)
    return total_loss, gradients


def fit_numpy(task):
    rng = np.random.default_rng(0)
    parameters = create_parameters(task.sizes, rng)
    means = [np.zeros_like(parameter) for parameter in parameters]
    squares = [np.zeros_like(parameter) for parameter in parameters]
    t = 0
    for _ in range(EPOCHS):
        total_loss = 0.0
        for rows in split_into_batches(task, rng):
            loss, gradients = compute_loss_and_gradients(parameters, task.X[rows], task.y[rows])
            total_loss += loss
            t += 1
            for w, g, m, v in zip(parameters, gradients, means, squares):
                if task.optimizer == "SGD":
                    w -= LEARNING_RATE * g
                    continue
                m *= 0.9
                m += 0.1 * g
                v *= 0.999
                v += 0.001 * g * g
                w -= LEARNING_RATE / (1 - 0.9**t) * m / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return total_loss / len(task.X)


def prepare_numpy(task):
    parameters = create_parameters(task.sizes, np.random.default_rng(0))
    return lambda: compute_activations(parameters, task.X)[-1]


# PyTorch


def create_torch_model(sizes):
    import torch

    torch.set_num_threads(1)
    modules = []
    for nin, nout in pairwise(sizes):
        modules += [torch.nn.Linear(nin, nout), torch.nn.ReLU()]
    return torch.nn.Sequential(*modules[:-1]).double()


def fit_torch(task):
    import torch

    model = create_torch_model(task.sizes)
    optimizer = getattr(torch.optim, task.optimizer)(model.parameters(), LEARNING_RATE)
    X, y = torch.from_numpy(task.X), torch.from_numpy(task.y)
    for _ in range(EPOCHS):
        losses = []
        for rows in torch.randperm(len(X)).split(task.batch_size):
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(X[rows]), y[rows])
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    return sum(losses) / len(losses)


def prepare_torch(task):
    import torch

    return partial(torch.no_grad()(create_torch_model(task.sizes)), torch.from_numpy(task.X))


# scikit-learn


def train_sklearn_model(task, epochs):
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier(
        task.sizes[1:-1],
        solver=task.optimizer.lower(),
        batch_size=task.batch_size,
        learning_rate_init=LEARNING_RATE,
        max_iter=epochs,
        n_iter_no_change=epochs,
        alpha=0,
        momentum=0,
    )
    with warnings.catch_warnings(action="ignore"):  # it warns on reaching max_iter
        return model.fit(task.X, task.y)


def fit_sklearn(task):
    return train_sklearn_model(task, EPOCHS).loss_


def prepare_sklearn(task):
    return partial(train_sklearn_model(task, epochs=1).predict_proba, task.X)


# JAX


def import_jax():
    import jax

    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_cpu_enable_async_dispatch", False)  # one thread, and faster here
    return jax


def compute_jax_logits(parameters, X):
    import jax

    return compute_activations(parameters, X, lambda z, _: jax.nn.relu(z))[-1]


def create_jax_step(optimizer):
    """Return a new training step, which JAX compiles on its first call."""
    jax = import_jax()

    def compute_loss(parameters, X, y):
        log_ps = jax.nn.log_softmax(compute_jax_logits(parameters, X))
        return -jax.numpy.take_along_axis(log_ps, y[:, None], 1).mean()

    @jax.jit
    def step(parameters, means, squares, t, total_loss, X, y):
        loss, directions = jax.value_and_grad(compute_loss)(parameters, X, y)
        if optimizer == "Adam":
            means = [0.9 * m + 0.1 * g for m, g in zip(means, directions)]
            squares = [0.999 * v + 0.001 * g * g for v, g in zip(squares, directions)]
            directions = [
                m / (1 - 0.9**t) / (jax.numpy.sqrt(v / (1 - 0.999**t)) + 1e-8)
                for m, v in zip(means, squares)
            ]
        parameters = [w - LEARNING_RATE * d for w, d in zip(parameters, directions)]
        return parameters, means, squares, t + 1, total_loss + loss

    return step


def fit_jax(task, create_step=create_jax_step):
    step = create_step(task.optimizer)
    rng = np.random.default_rng(0)
    parameters = create_parameters(task.sizes, rng)
    zeros = [np.zeros_like(parameter) for parameter in parameters if task.optimizer == "Adam"]
    state = [parameters, zeros, zeros, np.float64(1)]
    for _ in range(EPOCHS):
        total_loss = np.float64(0)
        batches = split_into_batches(task, rng)
        for rows in batches:
            *state, total_loss = step(*state, total_loss, task.X[rows], task.y[rows])
    return float(total_loss) / len(batches)


def prepare_jax(task):
    jax = import_jax()
    parameters = create_parameters(task.sizes, np.random.default_rng(0))
    arguments = jax.device_put((parameters, task.X))
    forward = jax.jit(compute_jax_logits)
    return lambda: forward(*arguments).block_until_ready()


FIT_PEERS = {
    "NumPy": fit_numpy,
    "PyTorch": fit_torch,
    "scikit-learn": fit_sklearn,
    "JAX": fit_jax,
    "JAX, compiled": partial(fit_jax, create_step=cache(create_jax_step)),
}
PREDICT_PEERS = {
    "NumPy": prepare_numpy,
    "PyTorch": prepare_torch,
    "scikit-learn": prepare_sklearn,
    "JAX, compiled": prepare_jax,
}
