"""The text that a REPL shows for a model: reprs, the summary and the table of parameters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from autograd import Value
from autograd.extend import get_numbers
from autograd.utils.console import to_printable

from .activations import get_activation_name

if TYPE_CHECKING:
    from .layers import MLP, Layer, Neuron

MAX_WEIGHTS_IN_REPR = 6
MAX_TABLE_ROWS = 60  # a longer table shows only its first and last rows
EDGE_ROW_COUNT = 10  # how many rows it then shows at each end

type Row = tuple[str, ...]


class Text(str):
    """A string that a REPL shows as it prints, without quotes or escapes."""

    def __repr__(self) -> str:
        return str(self)


def format_neuron(neuron: Neuron) -> str:
    """Return the input count and the activation, and also the weights if they are few."""
    fields = [str(len(neuron.w)), get_activation_name(neuron.activation)]
    if len(neuron.w) <= MAX_WEIGHTS_IN_REPR:
        *weights, bias = map(_format_number, get_numbers([*neuron.w, neuron.b]))
        fields += [f"w=[{', '.join(weights)}]", f"b={bias}"]
    return f"Neuron({', '.join(fields)})"


def format_layer(layer: Layer) -> str:
    """Return text such as "Layer(4 -> 5, relu)"."""
    return f"Layer({_count_inputs(layer)} -> {len(layer.neurons)}, {_format_activation(layer)})"


def format_mlp(mlp: MLP) -> str:
    """Return text such as "MLP(4 -> 5 relu -> 3 identity, 43 parameters)"."""
    sizes = [str(_count_inputs(mlp.layers[0]))]
    sizes += [f"{len(layer.neurons)} {_format_activation(layer)}" for layer in mlp.layers]
    dropout = f", dropout {mlp.dropout}" if mlp.dropout else ""
    return f"MLP({' -> '.join(sizes)}{dropout}, {len(mlp.parameters())} parameters)"


def format_summary(mlp: MLP) -> Text:
    """Return a row for each layer with its parameter count worked out, and then the total."""
    rows: list[Row] = []
    counts = []
    for layer in mlp.layers:
        nin, nout = _count_inputs(layer), len(layer.neurons)
        counts.append(nin * nout + nout)
        rows.append((repr(layer), f"{nin}×{nout} + {nout} = {counts[-1]}"))
    total = str(sum(counts))
    if 1 < len(counts) <= MAX_TABLE_ROWS:
        total = f"{' + '.join(map(str, counts))} = {total}"
    return _format_table([*_elide(rows), ("Parameters", total)], alignments="<<")


def format_parameters(named_parameters: Sequence[tuple[str, Value]]) -> Text:
    """Return a table of name, data and grad."""
    rows: list[Row] = [
        (name, _format_number(parameter.data), _format_number(parameter.grad or 0.0))
        for name, parameter in named_parameters
    ]
    return _format_table([("name", "data", "grad"), *_elide(rows)], alignments="<>>")


def _elide(rows: list[Row]) -> list[Row]:
    """Replace the middle of a long table with one row that counts the omitted rows."""
    if len(rows) <= MAX_TABLE_ROWS:
        return rows
    marker = (f"... {len(rows) - 2 * EDGE_ROW_COUNT:,} more", *[""] * (len(rows[0]) - 1))
    return [*rows[:EDGE_ROW_COUNT], marker, *rows[-EDGE_ROW_COUNT:]]


def _format_table(rows: Sequence[Row], alignments: str) -> Text:
    """Pad each column to one width. `alignments` has "<" (left) or ">" (right) for each."""
    rows = [tuple(map(to_printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = []
    for row in rows:
        cells = [f"{cell:{align}{width}}" for cell, align, width in zip(row, alignments, widths)]
        lines.append("  ".join(cells).rstrip())
    return Text("\n".join(lines))


def _format_number(number: float) -> str:
    return f"{number:z.4g}"


def _count_inputs(layer: Layer) -> int:
    return len(layer.neurons[0].w)


def _format_activation(layer: Layer) -> str:
    """Return the activation's name, or each name if the layer's neurons differ."""
    names = (get_activation_name(neuron.activation) for neuron in layer.neurons)
    return "/".join(dict.fromkeys(names))
