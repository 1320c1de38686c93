"""Let pickles from earlier releases load.

A pickle names classes and functions by module and qualified name. `RENAMED` maps each such name
that has moved to today's object, and `install_aliases` makes pickle's lookup succeed.
"""

import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Self, cast

from . import primitives
from .registry import Op
from .serialization import AncestorList, restore_node
from .value import Value

if TYPE_CHECKING:
    from importlib.abc import Loader

# Old "module:name" -> today's. Add a row whenever a class or function that pickles is moved.
RENAMED = {
    # The engine, 0.2 and 0.3
    "autograd.copying:_History": "autograd.serialization:AncestorList",
    "autograd.copying:_rebuild": "autograd.migrations:upgrade_node",
    "autograd.functions:_dot": "autograd.primitives:dot",
    "autograd.graph:Vector": "autograd.migrations:StoredVector",
    "autograd.op:op_of": "autograd.migrations:upgrade_op",
    "autograd.value:Value._of_a_number": "autograd.primitives:pow_constant_base",
    "autograd.value:Value._to_a_number": "autograd.primitives:pow_constant_exponent",
    "autograd.value:Value._to_a_value": "autograd.primitives:power",
    "autograd.value:Value._role": "autograd.migrations:ROLE_PROPERTY",
    # gradcheck
    "autograd.checking.report:Report": "autograd.gradcheck.report:Report",
    "autograd.checking.report:Row": "autograd.gradcheck.report:Row",
    # Grading
    "autograd.working.marking.marks:Mark": "autograd.lessons.grading.grader:Mark",
    "autograd.lessons.marking.marks:Mark": "autograd.lessons.grading.grader:Mark",
    "autograd.working.marking.slips:Slip": "autograd.lessons.grading.mistakes:Mistake",
    "autograd.lessons.marking.slips:Slip": "autograd.migrations:StoredSlip",
    # nn
    "nn.describing:_Text": "nn.formatting:Text",
    "nn.diagnosis:Row": "nn.diagnosis.report:LayerMeasurements",
    "nn.layers:_Text": "nn.formatting:Text",
    "nn.losses:_binary_cross_entropy": "nn.losses:binary_cross_entropy_op",
    "nn.losses:_cross_entropy": "nn.losses:cross_entropy_op",
    "nn.losses:_largest": "nn.losses:max_logit_op",
    "nn.losses:_probability": "nn.losses:probability_op",
    "nn.losses:_squared_error": "nn.losses:squared_error_op",
    "nn.losses:_Probability": "nn.logits:Probability",
    "nn.loss_checks:Probability": "nn.logits:Probability",
    "nn.bases:_Text": "nn.formatting:Text",
}


def install_aliases(package: str) -> None:
    """Add the old names to the modules of `package`. Call it at the end of its `__init__.py`."""
    for old_name, new_name in RENAMED.items():
        module_name, qualified_name = old_name.split(":")
        if module_name.rpartition(".")[0] != package:
            continue  # Each deeper module in the table has been removed.
        module = import_module(module_name)
        if not isinstance(module, _RemovedModule):
            class_name, _, attribute = qualified_name.rpartition(".")
            owner = getattr(module, class_name) if class_name else module
            setattr(owner, attribute, resolve_name(new_name))


class _RemovedModule(ModuleType):
    """Stands in for a module that is gone. It imports today's object only when that is needed."""

    def __getattr__(self, name: str) -> object:
        new_name = RENAMED.get(f"{self.__name__}:{name}")
        if new_name is None:
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return resolve_name(new_name)


class _RemovedModuleImporter:
    """The last resort of `import`. It supplies each module of `RENAMED` that has no file."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if any(old_name.startswith((f"{name}:", f"{name}.")) for old_name in RENAMED):
            return ModuleSpec(name, cast("Loader", self), is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _RemovedModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is no code to run."""


sys.meta_path.append(_RemovedModuleImporter())


# Graphs from 0.2 and 0.3 named an op by its method, and kept a left and a right operand.

_OP_BY_METHOD_NAME = {
    "__abs__": primitives.absolute,
    "__add__": primitives.add,
    "__mul__": primitives.multiply,
    "__neg__": primitives.negate,
    "__pos__": primitives.copy,
    "__sub__": primitives.subtract,
    "__truediv__": primitives.divide,
}


def upgrade_op(function: Op | Callable[..., object]) -> Op:
    """Return the op for a method of Value, a function from `define_op`, or a renamed rule."""
    if isinstance(function, Op):
        return function
    name = function.__name__
    op = vars(function).get("op") or _OP_BY_METHOD_NAME.get(name) or getattr(primitives, name)
    return cast(Op, op)


class StoredVector:
    """A vector operand of 0.2."""

    sources: Sequence[Value | None]


def upgrade_node(
    ancestors: AncestorList, cls: type[Value], number: float, fields: dict[str, object]
) -> Value:
    """Create a computed Value from the fields that 0.2 and 0.3 stored."""
    op = cast(Op, fields["_op"])

    def flatten[T](left_field: str, right_field: str, element_type: type[T]) -> tuple[T, ...]:
        sides = [fields[left_field], fields[right_field]]
        if op.vector_count:
            vectors = [side.sources if isinstance(side, StoredVector) else side for side in sides]
            return tuple(item for vector in vectors for item in cast("Sequence[T]", vector))
        return cast("tuple[T, ...]", tuple(sides[:1] if fields["_b"] is None else sides))

    operands = flatten("_left", "_right", Value)
    operand_numbers = flatten("_a", "_b", float)
    local_grads = flatten("_da", "_db", float)
    return restore_node(ancestors, cls, number, op, operands, operand_numbers, local_grads)


class StoredSlip:
    """The named tuple of 0.3 for a mistake, which loads as today's `Mistake`."""

    def __new__(cls, name: str, topic: str, sentence: str, answer: object, _: object) -> Self:
        create_mistake = resolve_name("autograd.lessons.grading:Mistake")
        return cast(Self, create_mistake(name, topic, sentence, answer))


def _set_role(leaf: Value, role: str | None) -> None:
    leaf._is_parameter = role == "parameter"


ROLE_PROPERTY = property(fset=_set_role)
