"""`draw_model`: a network's architecture as circles and lines.

Each layer is a column. The positions are computed here, in points, and Graphviz only renders them.
"""

from dataclasses import dataclass
from itertools import pairwise, product

from autograd import Value
from autograd.extend import as_value
from autograd.utils.files import FilePath
from autograd.utils.graphviz import Picture, escape_label_text, export_picture

from .activations import get_activation_name
from .layers import MLP, Layer, Neuron

MAX_COLUMN_SIZE = 10  # a wider layer is elided
ELIDED_END_SIZE = 3  # the circles that remain at each end of an elided layer
MAX_LABEL_COUNT = 24  # with more lines between two columns, their labels would overlap
MAX_LAYER_COUNT = 100

_TEXT_COLOR = "#1B2430"
_MUTED_COLOR = "#5F6B7A"
_POSITIVE_COLOR = "#0B5FA5"
_NEGATIVE_COLOR = "#A83305"
_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class ModelPicture(Picture):
    """The picture of a model, whose repr says how to see it from a terminal."""

    def __repr__(self) -> str:
        return '<picture: shows in a notebook, or in the file of draw_model(model, "model.svg")>'


def draw_model(model: Neuron | Layer | MLP, path: FilePath | None = None) -> Picture:
    """Return the model's architecture as a `graphviz.Digraph`, with a circle for each neuron.

    Each layer is headed by its size, activation and parameter count. Small layers show their
    weights and biases, and wide layers are elided. If `path` is given, also write that file:
    .svg, .png, .pdf or .dot.
    """
    layers = _get_layers(model)
    columns = [_Column(0, len(layers[0][0].w), [])]
    columns += [_Column(index, len(layer), layer) for index, layer in enumerate(layers, 1)]
    grid = _choose_grid(columns)
    top = grid.row_spacing * (max(len(column.slots) for column in columns) - 1) / 2

    picture = _create_picture()
    for column in columns:
        heading = _format_heading(column, is_output=column is columns[-1])
        _add_text(picture, f"heading{column.index}", heading, grid.get_x(column), top + 64)
    _add_circles(picture, grid, columns[0], show_biases=False)
    for source, target in pairwise(columns):
        _add_circles(picture, grid, target, show_biases=_can_label_weights(source, target))
        _add_lines(picture, grid, source, target)
    legend = _format_legend(sum(column.parameter_count for column in columns))
    _add_text(picture, "legend", legend, grid.get_x(columns[-1]) / 2, -top - 66)
    return export_picture(picture, path)


@dataclass(frozen=True)
class _Column:
    """The inputs, at index 0 and with no neurons, or one layer."""

    index: int
    size: int
    neurons: list[Neuron]

    @property
    def slots(self) -> list[int | None]:
        """The index of each circle from top to bottom, with None for the elided ones."""
        indices = range(self.size)
        if self.size <= MAX_COLUMN_SIZE:
            return list(indices)
        return [*indices[:ELIDED_END_SIZE], None, *indices[-ELIDED_END_SIZE:]]

    @property
    def visible_indices(self) -> list[int]:
        return [index for index in self.slots if index is not None]

    @property
    def parameter_count(self) -> int:
        """The number of weights and biases that are Values. A plain number is a fixed weight."""
        scalars = (scalar for neuron in self.neurons for scalar in (*neuron.w, neuron.b))
        return len({scalar for scalar in scalars if isinstance(scalar, Value)})

    def get_weight(self, neuron_index: int, input_index: int) -> float:
        return as_value(self.neurons[neuron_index].w[input_index]).data

    def get_node_id(self, index: int | None) -> str:
        return f"n{self.index}_{'elided' if index is None else index}"


@dataclass(frozen=True)
class _Grid:
    """The coordinates of the circles. Each column is centred on y = 0."""

    column_spacing: float
    row_spacing: float
    diameter: float

    def get_x(self, column: _Column) -> float:
        return self.column_spacing * column.index

    def get_y(self, column: _Column, index: int | None) -> float:
        slots = column.slots
        return self.row_spacing * ((len(slots) - 1) / 2 - slots.index(index))


def _get_layers(model: object) -> list[list[Neuron]]:
    """Return the neurons of each layer, or raise if `model` cannot be drawn."""
    match model:
        case Neuron():
            return [[model]]
        case Layer():
            return [model.neurons]
        case MLP() if len(model.layers) > MAX_LAYER_COUNT:
            raise ValueError(
                f"model has {len(model.layers)} layers, and draw_model's limit is "
                f"{MAX_LAYER_COUNT}. Use model.summary() to list them."
            )
        case MLP() if all(isinstance(layer, Layer) for layer in model.layers):
            return [layer.neurons for layer in model.layers]
    raise TypeError(
        f"model must be a Neuron, a Layer or an MLP of Layers, got {type(model).__name__}. "
        "To see what any other model computes, draw its output: autograd.draw(model(x))."
    )


def _can_label_weights(source: _Column, target: _Column) -> bool:
    is_elided = max(source.size, target.size) > MAX_COLUMN_SIZE
    return not is_elided and source.size * target.size <= MAX_LABEL_COUNT


def _choose_grid(columns: list[_Column]) -> _Grid:
    """Leave room for the largest bundle of labels. See `_get_label_fraction`."""
    bundle_sizes = [
        min(source.size, target.size)
        for source, target in pairwise(columns)
        if _can_label_weights(source, target)
    ]
    if not bundle_sizes:
        return _Grid(column_spacing=170, row_spacing=52, diameter=36)
    gap_count = max(2, *bundle_sizes) + 1
    return _Grid(column_spacing=80 * gap_count, row_spacing=23 * gap_count, diameter=54)


def _create_picture() -> Picture:
    picture = ModelPicture()
    # neato keeps a node at its `pos`. Edges come first, so that circles and labels cover them.
    picture.attr(layout="neato", inputscale="72", outputorder="edgesfirst", pad="0.2")
    picture.attr("node", fontname="Helvetica", fontsize="12", fontcolor=_TEXT_COLOR, pin="true")
    picture.attr("edge", dir="none")
    return picture


def _add_text(picture: Picture, node_id: str, markup: str, x: float, y: float) -> None:
    picture.node(node_id, f"<{markup}>", pos=f"{x:g},{y:g}", shape="plain")


def _add_circles(picture: Picture, grid: _Grid, column: _Column, show_biases: bool) -> None:
    """Add a circle for each visible input or neuron, and a count of the elided ones."""
    x = grid.get_x(column)
    for index in column.slots:
        y = grid.get_y(column, index)
        if index is None:
            elided_count = column.size - len(column.visible_indices)
            _add_text(picture, column.get_node_id(None), f"⋮<BR/>{elided_count:,} more", x, y)
            continue
        if not column.neurons:
            label = f"x{index + 1}".translate(_SUBSCRIPT_DIGITS)
        elif show_biases:
            label = rf"bias\n{_format_number(as_value(column.neurons[index].b).data)}"
        else:
            label = ""
        picture.node(
            column.get_node_id(index),
            label,
            pos=f"{x:g},{y:g}",
            shape="circle",
            fixedsize="shape",
            width=f"{grid.diameter / 72:.2f}",
            style="filled",
            color=_MUTED_COLOR,
            fillcolor="#EEF5FC" if column.neurons else "#F4F6F9",
        )


def _add_lines(picture: Picture, grid: _Grid, source: _Column, target: _Column) -> None:
    """Add a line for each visible weight: its color shows the sign, and its width the size."""
    weights = {
        (source_index, target_index): target.get_weight(target_index, source_index)
        for source_index, target_index in product(source.visible_indices, target.visible_indices)
    }
    largest_magnitude = max(map(abs, weights.values())) or 1.0
    for (source_index, target_index), weight in weights.items():
        source_id = source.get_node_id(source_index)
        target_id = target.get_node_id(target_index)
        color = _get_weight_color(weight)
        width = 0.4 + 1.8 * abs(weight) / largest_magnitude
        picture.edge(source_id, target_id, color=f"{color}B0", penwidth=f"{width:.2f}")
        if _can_label_weights(source, target):
            fraction = _get_label_fraction(source.size, target.size)
            x = grid.get_x(source) + fraction * grid.column_spacing
            y = (1 - fraction) * grid.get_y(source, source_index)
            y += fraction * grid.get_y(target, target_index)
            _add_text(picture, f"{source_id}_{target_id}", _format_weight(weight), x, y)


def _get_label_fraction(source_size: int, target_size: int) -> float:
    """Return how far along its line each label goes, from 0 at the source to 1 at the target.

    Near the larger column, the lines form one bundle for each of its circles. At this fraction,
    the lines of a bundle are as far apart as they can be without reaching the next bundle.
    """
    fraction = 1 / (min(source_size, target_size) + 1)
    return fraction if source_size > target_size else 1 - fraction


def _get_weight_color(weight: float) -> str:
    if weight == 0:
        return _MUTED_COLOR
    return _POSITIVE_COLOR if weight > 0 else _NEGATIVE_COLOR


def _format_number(number: float) -> str:
    """Format `number` briefly: 0.5, −1.27, 0.0031, 153 or 1.2e+04."""
    digit_count = 3 if 1 <= abs(number) < 1000 else 2
    return f"{number:z.{digit_count}g}".replace("-", "−")


def _format_weight(weight: float) -> str:
    text = f'<FONT COLOR="{_get_weight_color(weight)}">{_format_number(weight)}</FONT>'
    attributes = 'BORDER="0" CELLPADDING="0" CELLSPACING="0" BGCOLOR="white"'
    return f"<TABLE {attributes}><TR><TD>{text}</TD></TR></TABLE>"


def _format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _format_heading(column: _Column, is_output: bool) -> str:
    if not column.neurons:
        return f"<B>{_format_count(column.size, 'input')}</B>"
    activations = dict.fromkeys(get_activation_name(neuron.activation) for neuron in column.neurons)
    size = _format_count(column.size, "output" if is_output else "hidden neuron")
    parameters = _format_count(column.parameter_count, "parameter")
    return f"<B>{size}</B><BR/>{escape_label_text(', '.join(activations))}<BR/>{parameters}"


def _format_legend(parameter_count: int) -> str:
    lines = [
        f"{_format_count(parameter_count, 'parameter')} in total",
        f'Lines are weights: <FONT COLOR="{_POSITIVE_COLOR}">blue is positive</FONT>, '
        f'<FONT COLOR="{_NEGATIVE_COLOR}">red is negative</FONT>, thicker is larger.',
    ]
    return f'<FONT COLOR="{_MUTED_COLOR}">{"<BR/>".join(lines)}</FONT>'
