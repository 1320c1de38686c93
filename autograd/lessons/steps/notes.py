"""The remarks that a teacher would make beside an equation."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from autograd.extend import Value

from ..analysis import LogitGradient
from ..ir import (
    DisplayGraph,
    GradientTable,
    MatrixGradient,
    MatrixNode,
    Node,
    ScalarEdge,
    ScalarNode,
    is_relu_off,
)
from ..symbolic import (
    Call,
    CallKind,
    Constant,
    Equation,
    Expr,
    FunctionDerivative,
    Message,
    MessagePart,
)

_MAX_LISTED_RELUS = 3
_BLOCKED_ENDING = ", and nothing passes back"


def describe_branches(exprs: Iterable[Expr], blocked: Expr | None = None) -> Iterator[Message]:
    """Say which side won, for each ReLU, max or min.

    `blocked` is a symbol whose local gradient is 0. Only a call that causes that 0 is blamed.
    """
    for expr in exprs:
        match expr:
            case Call(CallKind.RELU, [argument]) if expr.value:
                yield t"{argument} is above 0, so the ReLU is on"
            case Call(CallKind.RELU, [argument]):
                ending = "" if blocked is None else _BLOCKED_ENDING
                yield t"{argument} is not above 0, so the ReLU is off{ending}"
            case Call(CallKind.MAXIMUM | CallKind.MINIMUM, [a, b]) if a.value == b.value:
                yield t"in the {expr.op.name}, it is a tie"
            case Call(CallKind.MAXIMUM | CallKind.MINIMUM, [a, b]):
                winner = a if a.value == expr.value else b
                is_cause = blocked is not None and blocked not in set(winner.find_symbols())
                yield t"in the {expr.op.name}, {winner} wins{_BLOCKED_ENDING if is_cause else ''}"


def describe_path_number(edge: ScalarEdge) -> Message:
    return t"path {edge.index + 1} of {edge.sibling_count} into {edge.target.symbol}"


def describe_path(edge: ScalarEdge) -> Message:
    """Say which of several paths into its target `edge` is."""
    route = "straight from" if edge.starts_at_output else "through"
    ending = ", and the paths add up" if edge.is_last else ""
    return t"{describe_path_number(edge)}: {route} {edge.source.symbol}{ending}"


def describe_inactive_relus(matrix: MatrixNode) -> Message | None:
    """Name the entries whose ReLU is off or, of many, count them."""
    inactive = [entry.symbol for entry in matrix.entries if is_relu_off(entry)]
    if len(inactive) > _MAX_LISTED_RELUS:
        return t"{len(inactive)} of {len(matrix.entries)} ReLUs are off"
    verb = "is" if len(inactive) == 1 else "are"
    return t"{inactive} {verb} off" if inactive else None


def describe_transpose(matrix: MatrixNode) -> Message:
    reason = "as here each neuron or input has a row"
    return t"{matrix.symbol} is the transpose of your array, {reason}"


def describe_matrix_gradient(
    gradient: MatrixGradient, gradients: GradientTable
) -> Iterator[MessagePart]:
    """Define the factors in the formula of a matrix's gradient."""
    if gradient.cross_entropy:
        probabilities, targets = map(Equation, gradient.cross_entropy)
        opening = "this loss is a cross-entropy, with the probabilities"
        yield t"{opening} {probabilities}; and the targets {targets}"
    elif activation := gradient.activation:
        upstream = gradients.symbols[activation.output]
        if isinstance(activation.upstream_formula, Call):
            yield t"{upstream} = {activation.upstream_formula} = {upstream.value}"
        if activation.derivative.name:
            yield Equation(activation.derivative, activation.derivative_formula)
        name = activation.derivative.name
        if isinstance(name, FunctionDerivative) and not activation.is_single_op:
            yield t"{name.function} is the activation, {activation.output.formula}"
        if inactive := describe_inactive_relus(activation.output):
            yield t"{inactive}, so nothing passes back there"


def describe_cross_entropies(
    graph: DisplayGraph, gradients: GradientTable, logit_gradients: Mapping[Value, LogitGradient]
) -> dict[Node, Message]:
    """Point out, for each logit of a written-out cross-entropy, that its gradient is p − y."""
    if not logit_gradients or not gradients.symbols:
        return {}
    computed_nodes = defaultdict(list)
    for node in graph.scalar_nodes:
        if node.formula:
            computed_nodes[_round_for_lookup(node.symbol.scalar)].append(node)
    notes: dict[Node, Message] = {}
    for value, gradient in logit_gradients.items():
        if logit := graph.nodes_by_value.get(value):
            matches = computed_nodes[_round_for_lookup(gradient.probability)]
            error = _make_error_formula(logit, gradient, matches, graph, gradients)
            formula = error if gradient.scale == 1 else gradient.scale * error
            subject = "p − y" if gradient.scale == 1 else "a multiple of p − y"
            equation = Equation(gradients.symbols[logit], formula)
            notes[logit] = t"this is {subject}, the probability less the target: {equation}"
    return notes


def _make_error_formula(
    logit: ScalarNode,
    gradient: LogitGradient,
    probability_matches: Sequence[ScalarNode],
    graph: DisplayGraph,
    gradients: GradientTable,
) -> Expr:
    """Return p − y, with a symbol for either if exactly one node can be meant."""
    probability = probability_matches[0] if len(probability_matches) == 1 else None
    # A sigmoid's target is a given number in the local gradients that lead to p.
    edges = gradients.get_scalar_incoming(probability or logit) if gradient.is_binary else []
    symbols = {symbol for edge in edges for symbol in edge.local_formula.find_symbols()}
    targets = [
        node.symbol
        for node in filter(None, map(graph.find_node, symbols))
        if node is not logit and not node.formula and node.symbol.value == gradient.target
    ]
    minuend = probability.symbol if probability else Constant(gradient.probability)
    return minuend - (targets[0] if len(targets) == 1 else gradient.target)


def _round_for_lookup(number: float) -> str:
    return f"{number:.12g}"
