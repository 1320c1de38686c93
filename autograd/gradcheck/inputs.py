"""What `wrt` may hold, the names of its items, and how `f` is called with them."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

import numpy as np

from autograd.extend import (
    Value,
    find_user_frames,
    find_variable_names,
    is_parameter,
    preserve_shared_records,
    read_scopes,
)

_SEQUENCE_ADVICE = "Each item is one argument, so pass a whole list zs as wrt=[zs]."
_MAPPING_ADVICE = "Each item is a keyword argument. For a whole dict, use lambda: f(params)."


class Arguments(NamedTuple):
    """The items of `wrt`, each under a name: its key, its parameter of `f`, or its position."""

    items: dict[str, object]
    is_mapping: bool
    signature: inspect.Signature | None  # that of `f`, if it takes the items

    def bind(self, f: Callable[..., object]) -> Callable[[], object]:
        """Return `f` as a function of no arguments."""
        if self.signature is None:
            return f
        positional = () if self.is_mapping else tuple(self.items.values())
        keywords = self.items if self.is_mapping else {}
        try:
            self.signature.bind(*positional, **keywords)
        except TypeError as error:
            advice = _MAPPING_ADVICE if self.is_mapping else _SEQUENCE_ADVICE
            raise TypeError(
                f"f takes {self.signature}, but wrt has {len(self.items)} items: {error}. {advice}"
            ) from None
        return partial(f, *positional, **keywords)


def read_arguments(f: Callable[..., object], wrt: object) -> Arguments:
    """Split `wrt`, which is a mapping, an iterable or a single input, into named items."""
    signature = _get_signature_if_it_takes_inputs(f)
    if isinstance(wrt, Mapping):
        return Arguments({str(key): item for key, item in wrt.items()}, True, signature)
    items = [wrt] if is_single_input(wrt) else list(wrt)  # type: ignore[call-overload]
    names = [f"wrt[{index}]" for index in range(len(items))]
    parameters = signature.parameters.values() if signature else ()
    for index, parameter in zip(range(len(items)), parameters):
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            names[index] = parameter.name
    return Arguments(dict(zip(names, items)), False, signature)


def is_single_input(wrt: object) -> bool:
    """Return whether `wrt` is one input, such as a Value or an array, and not a list of them."""
    return not isinstance(wrt, Iterable) or hasattr(wrt, "data")


def _get_signature_if_it_takes_inputs(f: Callable[..., object]) -> inspect.Signature | None:
    """Return the signature of `f` if it has a required parameter or `*inputs`, and else None."""
    try:
        signature = inspect.signature(f, follow_wrapped=False)
        if _is_pass_through(signature):
            signature = inspect.signature(f)
    except ValueError:  # some built-in functions have none
        return None
    takes_inputs = any(
        parameter.default is parameter.empty and parameter.kind is not parameter.VAR_KEYWORD
        for parameter in signature.parameters.values()
    )
    return signature if takes_inputs and not _is_pass_through(signature) else None


def _is_pass_through(signature: inspect.Signature) -> bool:
    """Return whether the signature is a decorator's `(*args, **kwargs)`."""
    kinds = [parameter.kind for parameter in signature.parameters.values()]
    return kinds == [inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD]


def find_value_names(values: Iterable[Value]) -> dict[Value, str]:
    """Return the code that reaches each Value from a variable, such as `w` or `model.b`."""
    targets = list(values)
    scopes = read_scopes(find_user_frames())
    names = find_variable_names(targets, scopes)
    if any(map(is_parameter, targets)):
        # The first variable wins, so `model` outranks the `layer` or `p` that a loop left behind.
        variables = [pair for scope in scopes for pair in scope.items()]
        for variable, content in reversed(variables):
            if list_parameters := getattr(type(content), "named_parameters", None):
                names |= {value: f"{variable}.{path}" for path, value in list_parameters(content)}
    return names


def find_object_names() -> dict[int, str]:
    """Return the outermost variable, arguments included, that holds each object, by its id."""
    frames = find_user_frames()
    scopes = read_scopes(frames, [frame.f_code for frame in frames])
    return {id(content): name for scope in reversed(scopes) for name, content in scope.items()}


def unwrap_data(item: object) -> object:
    """Return the `.data` of a Value-like object. An array or a number is returned as it is."""
    return item if isinstance(item, np.ndarray | np.generic) else getattr(item, "data", item)


@contextmanager
def restore_inputs(inputs: Iterable[object]) -> Iterator[None]:
    """Restore every input on exit, even if `f` wrote to it or ran `backward`."""
    saved = [(x, x.copy() if isinstance(x, np.ndarray) else unwrap_data(x)) for x in inputs]
    grads = {x: x.grad for x, _ in saved if isinstance(x, Value)}
    with preserve_shared_records(grads):
        try:
            yield
        finally:
            for x, data in saved:
                if isinstance(x, np.ndarray):
                    x[...] = data
                else:
                    x.data = data  # type: ignore[attr-defined]
            for value, grad in grads.items():
                value.grad = grad
