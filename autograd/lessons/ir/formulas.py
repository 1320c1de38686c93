"""Write the formula of one selected Value, with its unselected ancestors inlined."""

from collections.abc import Mapping
from dataclasses import dataclass

from autograd.extend import Scalar, Value, get_op, primitives

from ..analysis import SourceGraph, is_additive
from ..symbolic import Constant, Expr, Symbol, make_call, make_sum
from .plain_numbers import OperandSlot, PlainNumbers


@dataclass(frozen=True, eq=False)
class Neuron:
    """The terms of one weighted sum of a layer."""

    weights: tuple[Value, ...]
    inputs: tuple[Value | Symbol, ...]  # a Symbol for each float
    bias: tuple[Value, ...]  # one or none
    inner_nodes: tuple[Value, ...]  # its products and partial sums


@dataclass(frozen=True, eq=False)
class FormulaContext:
    """What every formula of a graph is written from."""

    source: SourceGraph
    plain_numbers: PlainNumbers
    neurons: Mapping[Value, Neuron]  # by weighted sum
    symbols: Mapping[Value, Symbol]  # of the selected Values whose nodes exist so far


class FormulaWriter:
    """Writes one formula. `covered_nodes` collects the computed Values that it stands for."""

    def __init__(self, context: FormulaContext, names_plain_numbers: bool = True) -> None:
        self.covered_nodes: set[Value] = set()
        self.has_unresolved_number = False  # whether a float's variable could not be recovered
        self._context = context
        self._operands = context.source.graph.operands
        self._names_plain_numbers = names_plain_numbers

    def write_formula(self, node: Value) -> Expr:
        """Return the formula of the computed Value `node`."""
        self.covered_nodes.add(node)
        if node in self._context.neurons:
            return self._write_neuron(self._context.neurons[node])
        if is_additive(node):
            return self._write_sum(node)
        op = get_op(node)
        assert op is not None
        operands = self.write_operands(node)
        if op is primitives.dot:
            length = len(operands) // 2
            pairs = zip(operands[:length], operands[length:])
            return make_sum(w if x.is_constant(1) else w * x for w, x in pairs)
        return make_call(op, *operands)

    def write_operands(self, node: Value) -> list[Expr]:
        self.covered_nodes.add(node)
        positions = range(len(self._operands[node]))
        return [self._write_operand(OperandSlot(node, position)) for position in positions]

    def _write_sum(self, root: Value) -> Expr:
        """Flatten a chain of + and −, without recursion, since it may be of any length."""
        terms = []
        pending = [OperandSlot(root, 1), OperandSlot(root, 0)]
        while pending:
            slot = pending.pop()
            operand = self._operands[slot.node][slot.position]
            if slot.position == 1 and get_op(slot.node) is primitives.subtract:
                terms.append(-self._write_operand(slot))
            elif isinstance(operand, Value) and self._is_inlined_sum(operand):
                self.covered_nodes.add(operand)
                pending += [OperandSlot(operand, 1), OperandSlot(operand, 0)]
            else:
                terms.append(self._write_operand(slot))
        is_difference = len(terms) == 2 and get_op(root) is primitives.subtract
        if is_difference and not terms[0].is_constant(0):
            return terms[0] - terms[1].args[0]
        return make_sum(terms)

    def _is_inlined_sum(self, value: Value) -> bool:
        return is_additive(value) and value not in self._context.symbols

    def _write_neuron(self, neuron: Neuron) -> Expr:
        self.covered_nodes.update(neuron.inner_nodes)
        pairs = zip(neuron.weights, neuron.inputs)
        products = [self._write_scalar(w) * self._write_scalar(x) for w, x in pairs]
        return make_sum([*products, *map(self._write_scalar, neuron.bias)])

    def _write_operand(self, slot: OperandSlot) -> Expr:
        exprs = self._context.plain_numbers.exprs
        if self._names_plain_numbers and slot in exprs:
            if expr := exprs[slot]:
                return expr
            self.has_unresolved_number = True
        return self._write_scalar(self._operands[slot.node][slot.position])

    def _write_scalar(self, operand: Scalar | Symbol) -> Expr:
        if not isinstance(operand, Value):
            return operand if isinstance(operand, Symbol) else Constant(operand)
        if operand in self._context.symbols:
            return self._context.symbols[operand]
        # The only leaves without a node are zero initializers.
        return self.write_formula(operand) if operand.op else Constant(0.0)
