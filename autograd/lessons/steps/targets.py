"""The nodes that the arguments `wrt` and `update` refer to."""

from dataclasses import dataclass

from autograd.extend import Value

from ..ir import DisplayGraph, ScalarNode
from ..options import LessonOptions


@dataclass(frozen=True)
class GradientTargets:
    """The nodes whose gradients the user asked for."""

    wrt: tuple[ScalarNode, ...]  # empty if every gradient is asked for
    updated: tuple[ScalarNode, ...]


def find_gradient_targets(graph: DisplayGraph, options: LessonOptions) -> GradientTargets:
    """Return the nodes of `options.wrt` and `options.update`, omitting Values not in `graph`."""

    def find_nodes(values: tuple[Value, ...], parameter: str) -> tuple[ScalarNode, ...]:
        if nodes := tuple(filter(None, map(graph.nodes_by_value.get, values))):
            return nodes
        raise ValueError(f"The output does not depend on any of the Values in {parameter}.")

    return GradientTargets(
        wrt=() if options.wrt is None else find_nodes(options.wrt, "wrt"),
        updated=find_nodes(options.update, "update") if options.update else (),
    )
