"""Build the draft graph: a node and a formula for each selected Value."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from autograd.extend import Value, dispatch, get_logits, get_sequence_number

from ..analysis import (
    NO_VARIABLE,
    CompositeOp,
    Layer,
    NamePriority,
    Network,
    SourceGraph,
    Statement,
    Variable,
    get_composite_op,
    get_operand_node,
)
from ..options import View
from ..symbolic import Call, Constant, Expr, Symbol, make_result_symbol, make_sum
from .composite_ops import CompositeCall, make_exponentials, make_loss_formula
from .draft import UNNAMED, CompanionGroup, DraftGraph, DraftNode, make_plain_symbol
from .formulas import FormulaContext, FormulaWriter, Neuron
from .nodes import NodeRole, ProbabilityGroup, ScalarLayer
from .plain_numbers import OperandSlot, PlainNumbers, recover_plain_numbers


def build_draft_graph(
    source: SourceGraph, network: Network, selected: Mapping[Value, str], view: View
) -> DraftGraph:
    """Make the nodes of the `selected` Values, and those that softmax and the losses imply."""
    if view is View.NETWORK and not network.layers:
        raise ValueError('This graph has no neurons, which are weighted sums. Use view="full".')
    plain_numbers = recover_plain_numbers(source)
    found_layers = () if view is View.OPS else network.layers
    layers = [_name_float_inputs(layer, network, plain_numbers) for layer in found_layers]
    neurons = dict(_list_neurons(found_layers, layers, network))
    symbols: dict[Value, Symbol] = {}
    builder = _NodeBuilder(FormulaContext(source, plain_numbers, neurons, symbols))
    for value, fallback_name in selected.items():
        symbols[value] = builder.add_value(value, fallback_name)

    def get_symbol(entry: Value | Symbol) -> Symbol:
        return symbols[entry] if isinstance(entry, Value) else entry

    return DraftGraph(
        nodes=builder.nodes,
        outputs=tuple(map(get_symbol, source.graph.outputs)),
        layers=tuple(layer.convert(get_symbol) for layer in layers),
        composite_calls=builder.composite_calls,
        probability_groups=tuple(builder.probability_groups.values()),
        companion_groups=tuple(builder.companion_groups),
        hidden_variables=plain_numbers.hidden_variables,
    )


def _name_float_inputs(
    layer: Layer, network: Network, plain_numbers: PlainNumbers
) -> ScalarLayer[Value | Symbol]:
    """Return `layer` with a symbol for each float input: the user's, if all neurons agree on it."""

    def find_user_symbols(weighted_sum: Value) -> tuple[Symbol, ...]:
        nodes = [*network.sum_nodes[weighted_sum], weighted_sum]
        slots = [OperandSlot(node, position) for node in nodes for position in (0, 1)]
        exprs = map(plain_numbers.exprs.get, slots)
        return tuple(expr for expr in exprs if isinstance(expr, Symbol))

    rows = []
    for inputs, weighted_sums in zip(layer.inputs, layer.preactivations):
        numbers = [x for x in inputs if not isinstance(x, Value)]
        user_symbols, *others = set(map(find_user_symbols, weighted_sums))
        is_usable = not others and [symbol.value for symbol in user_symbols] == numbers
        symbols = iter(user_symbols if is_usable else map(make_plain_symbol, numbers))
        rows.append(tuple([x if isinstance(x, Value) else next(symbols) for x in inputs]))
    return ScalarLayer(
        layer.weights, layer.biases, tuple(rows), layer.preactivations, layer.activations
    )


def _list_neurons(
    layers: Iterable[Layer], named_layers: Iterable[ScalarLayer[Value | Symbol]], network: Network
) -> Iterator[tuple[Value, Neuron]]:
    """Yield each weighted sum of each example, with its terms."""
    for layer, named_layer in zip(layers, named_layers):
        for inputs, weighted_sums in zip(named_layer.inputs, layer.preactivations):
            for row, weighted_sum in enumerate(weighted_sums):
                inner_nodes = tuple(network.sum_nodes[weighted_sum])
                bias = layer.biases[row : row + 1]
                yield weighted_sum, Neuron(layer.weights[row], inputs, bias, inner_nodes)


class _NodeBuilder:
    """Collects draft nodes, each after its inputs."""

    def __init__(self, context: FormulaContext) -> None:
        self.nodes: dict[Symbol, DraftNode] = {}
        self.composite_calls: dict[Symbol, CompositeCall] = {}
        self.probability_groups: dict[Value, ProbabilityGroup[Symbol]] = {}  # by operand node
        self.companion_groups: list[CompanionGroup] = []
        self._context = context
        self._source = context.source

    def add_value(self, value: Value, fallback_name: str) -> Symbol:
        """Add the node of `value`, whose selected inputs must have theirs."""
        variable = self._source.variables.get(value, NO_VARIABLE)
        if not value.op:
            symbol = Symbol(UNNAMED, self._source.graph.numbers[value])
            self.nodes[symbol] = DraftNode(
                symbol=symbol,
                role=NodeRole.LEAF,
                value=value,
                variable=variable,
                fallback_name=fallback_name,
            )
            return symbol

        op = get_composite_op(value)
        if op is None:
            symbol = self._add_formula(value)
        elif op is CompositeOp.SOFTMAX:
            symbol = self._add_softmax_result(value)
        else:
            symbol = self._add_loss(value, op)
        names_list = op is CompositeOp.SOFTMAX and self._names_whole_list(variable, value)
        self.nodes[symbol] = replace(
            self.nodes[symbol],
            role=NodeRole.RESULT,
            value=value,
            variable=NO_VARIABLE if names_list else variable,
            list_name=variable.name if names_list else "",
            fallback_name="" if names_list else fallback_name,
        )
        return symbol

    def _names_whole_list(self, variable: Variable, probability: Value) -> bool:
        """Return False only for a variable of its own, as after `cat, dog = softmax(z)`."""
        list_name = self._source.code.statements[probability].target.name
        is_own = variable.name.isidentifier() and variable.priority < NamePriority.PARAMETER
        return variable.name == list_name or not is_own

    def _add_formula(self, value: Value) -> Symbol:
        writer = FormulaWriter(self._context)
        formula = writer.write_formula(value)
        if writer.has_unresolved_number:  # a formula's floats are all symbols, or all numbers
            formula = FormulaWriter(self._context, names_plain_numbers=False).write_formula(value)
        number = self._source.graph.numbers[value]
        statements = self._get_statements(writer.covered_nodes)
        return self._add_computed(make_result_symbol(UNNAMED, formula, number), formula, statements)

    def _add_softmax_result(self, value: Value) -> Symbol:
        logits = tuple(FormulaWriter(self._context).write_operands(value))
        probabilities = self._add_probabilities(value, logits)
        exponential, normalizer = value.inputs
        symbol = probabilities[normalizer.inputs.index(exponential)]
        self.composite_calls[symbol] = CompositeCall(CompositeOp.SOFTMAX, logits, probabilities, ())
        return symbol

    def _add_loss(self, value: Value, op: CompositeOp) -> Symbol:
        operands = FormulaWriter(self._context).write_operands(value)
        count = len(operands) // 2
        inputs = tuple(operands[:count])
        statements = self._get_statements([value])
        targets = self._make_target_symbols(operands[count:], statements)
        has_probabilities = op is not CompositeOp.SQUARED_ERROR
        probabilities = self._add_probabilities(value, inputs) if has_probabilities else ()
        named_targets = tuple(target for target in targets if isinstance(target, Symbol))
        self.companion_groups.append(CompanionGroup("y", named_targets, inputs))

        call = CompositeCall(op, inputs, probabilities, targets)
        formula = make_loss_formula(call)
        symbol = make_result_symbol(UNNAMED, formula, self._source.graph.numbers[value])
        self.composite_calls[symbol] = call
        return self._add_computed(symbol, formula, statements, extra_inputs=named_targets)

    def _make_target_symbols(
        self, targets: Sequence[Expr], statements: tuple[Statement, ...]
    ) -> tuple[Expr, ...]:
        """Give literal targets symbols, and a target such as `2 * x + 1` a node of its own."""
        if all(isinstance(target, Constant) for target in targets):
            return tuple(make_plain_symbol(target.scalar) for target in targets)
        return tuple(
            self._add_computed(make_plain_symbol(y.scalar), y, statements, NodeRole.PLAIN_NUMBER)
            if isinstance(y, Call)
            else y
            for y in targets
        )

    def _add_probabilities(self, value: Value, logits: tuple[Expr, ...]) -> tuple[Symbol, ...]:
        """Add the probabilities behind `value`, unless another result of its softmax has them."""
        key = get_operand_node(value)
        if key in self.probability_groups:
            return self.probability_groups[key].probabilities
        statements = self._get_statements([value])

        def add_auxiliary(formula: Expr, role: NodeRole) -> Symbol:
            symbol = make_result_symbol(UNNAMED, formula)
            return self._add_computed(symbol, formula, statements, role)

        if get_composite_op(value) is CompositeOp.BINARY_CROSS_ENTROPY:
            formulas = [dispatch.sigmoid(logits[0])]
        else:
            exponentials = make_exponentials(logits)
            normalizer = add_auxiliary(make_sum(exponentials), NodeRole.NORMALIZER)
            formulas = [exponential / normalizer for exponential in exponentials]
        symbols = tuple(add_auxiliary(formula, NodeRole.PROBABILITY) for formula in formulas)
        self.probability_groups[key] = ProbabilityGroup(get_logits(value), symbols)
        self.companion_groups.append(CompanionGroup("p", symbols, logits))
        return symbols

    def _add_computed(
        self,
        symbol: Symbol,
        formula: Expr,
        statements: tuple[Statement, ...],
        role: NodeRole = NodeRole.RESULT,
        extra_inputs: Iterable[Symbol] = (),
    ) -> Symbol:
        """Add a node with a formula, after nodes for the plain numbers that it is first to use."""
        inputs = tuple(dict.fromkeys([*formula.find_symbols(), *extra_inputs]))
        for each in inputs:
            if each not in self.nodes:
                variable = self._context.plain_numbers.variables.get(each, NO_VARIABLE)
                node = DraftNode(symbol=each, role=NodeRole.PLAIN_NUMBER, variable=variable)
                self.nodes[each] = node
        self.nodes[symbol] = DraftNode(
            symbol=symbol,
            role=role,
            formula=formula,
            inputs=inputs,
            statements=statements,
            fallback_name="S" if role is NodeRole.NORMALIZER else "",
        )
        return symbol

    def _get_statements(self, nodes: Iterable[Value]) -> tuple[Statement, ...]:
        statements = self._source.code.statements
        return tuple([statements[node] for node in sorted(nodes, key=get_sequence_number)])
