"""The second stage of a lesson: recognise the layers and the cross-entropies of a graph."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from autograd.extend import Value

from .cross_entropy import LogitGradient, detect_cross_entropy
from .network import Network, detect_network
from .source_graph import SourceGraph


@dataclass(frozen=True, eq=False)
class Structure:
    """What a graph computes, as a textbook would describe it."""

    network: Network
    logit_gradients: Mapping[Value, LogitGradient]  # for the logits of written-out cross-entropies


def detect_structure(
    source: SourceGraph, required: Collection[Value] = (), is_network_requested: bool = False
) -> Structure:
    """Recognise the structure of `source`. See `detect_network` for the other parameters."""
    network = detect_network(source, required, is_network_requested)
    return Structure(network, detect_cross_entropy(source.graph))
