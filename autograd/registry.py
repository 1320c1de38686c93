"""`Op`, a rule with a name, and the registry in which pickles look ops up."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from importlib import import_module
from typing import TYPE_CHECKING, Final, cast

from .numeric_types import RuleResult

if TYPE_CHECKING:
    from .value import Value

type Rule = Callable[..., tuple[object, Sequence[object]]]
type FloatRule = Callable[..., tuple[float, tuple[float, ...]]]
type LogitsNodeFinder = Callable[[Value], Value]


class OpCategory(Enum):
    """What an op is for. The lessons choose their wording by it."""

    ARITHMETIC = auto()
    ACTIVATION = auto()
    SOFTMAX = auto()
    LOSS = auto()
    USER = auto()


class Op:
    """One kind of node in a graph.

    Attributes:
        name: what `Value.op` gives.
        rule: takes the op's arguments, and returns the result and a local gradient for each.
        vector_count: 0 if the arguments are scalars. Otherwise they are this many vectors of equal
            length, as for `dot`, and each local gradient is a vector too.
        flat_rule: the rule with one argument and one local gradient for each scalar operand.
        key: the name in the registry, which is empty for an op that is not registered.
        find_logits_node: for softmax and the cross-entropies, maps a node of this op to the node
            whose first argument is the logits.
    """

    def __init__(
        self,
        name: str,
        rule: Rule,
        category: OpCategory = OpCategory.ARITHMETIC,
        vector_count: int = 0,
        key: str = "",
        find_logits_node: LogitsNodeFinder | None = None,
    ) -> None:
        self.name: Final = name
        self.rule: Final = rule
        self.category: Final = category
        self.vector_count: Final = vector_count
        self.key: Final = key
        self.find_logits_node: Final = find_logits_node
        self.flat_rule: Final = cast("FloatRule", _flatten_rule(rule, vector_count))

    def evaluate[T](self, operands: Sequence[T]) -> RuleResult[T]:
        """Run the rule on flat operands of any Numeric type, and return flat local gradients."""
        return cast("RuleResult[T]", self.flat_rule(*operands))

    def group_operands[T](self, operands: Sequence[T]) -> tuple[T | tuple[T, ...], ...]:
        """Return the rule's arguments: the operands themselves, or the vectors that they form."""
        return self.split_vectors(operands) if self.vector_count else tuple(operands)

    def split_vectors[T](self, operands: Sequence[T]) -> tuple[tuple[T, ...], ...]:
        """Return the one or two vectors that the flat operands of a vector op form."""
        flat = tuple(operands)
        if self.vector_count == 1:
            return (flat,)
        middle = len(flat) // 2
        return flat[:middle], flat[middle:]

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def __reduce__(self) -> tuple[object, ...]:
        return get_registered_op, (self.key,)  # so that a copied graph uses the very same op


def _flatten_rule(rule: Rule, vector_count: int) -> Rule:
    """Return `rule` with one argument and one local gradient for each scalar operand."""
    vector_rule = cast("Callable[..., tuple[object, Sequence[tuple[object, ...]]]]", rule)

    def run_on_one_vector(*operands: object) -> tuple[object, Sequence[object]]:
        result, [local_grads] = vector_rule(operands)
        return result, local_grads

    def run_on_two_vectors(*operands: object) -> tuple[object, Sequence[object]]:
        middle = len(operands) // 2
        result, [first_grads, second_grads] = vector_rule(operands[:middle], operands[middle:])
        return result, first_grads + second_grads

    return (rule, run_on_one_vector, run_on_two_vectors)[vector_count]


REGISTERED_OPS: dict[str, Op] = {}


def register_op(
    name: str,
    category: OpCategory,
    vector_count: int = 0,
    key: str | None = None,
    find_logits_node: LogitsNodeFinder | None = None,
) -> Callable[[Rule], Op]:
    """Return a decorator that replaces a rule with its Op.

    The registry key is the rule's top-level package and then `key`, or else `name`, as in
    "nn.cross_entropy". Pickles store it, so it must never change. The rule itself may move.
    """

    def register(rule: Rule) -> Op:
        package = rule.__module__.partition(".")[0]
        op = Op(name, rule, category, vector_count, f"{package}.{key or name}", find_logits_node)
        REGISTERED_OPS[op.key] = op
        return op

    return register


def get_registered_op(key: str) -> Op:
    """Return the op with this registry key, importing the package that defines it if necessary."""
    if key not in REGISTERED_OPS:
        import_module(key.partition(".")[0])
    return REGISTERED_OPS[key]
