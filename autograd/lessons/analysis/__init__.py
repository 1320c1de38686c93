"""What a graph reveals about the user's program.

`capture_scope` reads the caller's variables. `analyze_source` indexes the graph (value_graph.py),
finds the statement behind each node (bytecode.py, code_index.py), and chooses the user's name for
each Value (variable_names.py). `detect_structure` recognises neurons (network.py, layers.py,
activations.py) and losses (cross_entropy.py).
"""

from .code_index import CodeIndex, find_statement
from .cross_entropy import LogitGradient, compute_probabilities
from .layers import Layer
from .network import Network, detect_network, find_stack_defect
from .node_kinds import (
    ACTIVATION_NAMES,
    CompositeOp,
    get_composite_op,
    get_operand_node,
    is_activation,
    is_additive,
)
from .scope import ScopeSnapshot, capture_scope
from .source_graph import SourceGraph, analyze_source
from .source_text import read_source_text
from .statements import NO_VARIABLE, NamePriority, Operand, Operation, Statement, Variable
from .structure import Structure, detect_structure
from .value_graph import MAX_EDGE_COUNT, Evaluation, ValueGraph, reevaluate_graph

__all__ = [
    "ACTIVATION_NAMES",
    "MAX_EDGE_COUNT",
    "NO_VARIABLE",
    "CodeIndex",
    "CompositeOp",
    "Evaluation",
    "Layer",
    "LogitGradient",
    "NamePriority",
    "Network",
    "Operand",
    "Operation",
    "ScopeSnapshot",
    "SourceGraph",
    "Statement",
    "Structure",
    "ValueGraph",
    "Variable",
    "analyze_source",
    "capture_scope",
    "compute_probabilities",
    "detect_network",
    "detect_structure",
    "find_stack_defect",
    "find_statement",
    "get_composite_op",
    "get_operand_node",
    "is_activation",
    "is_additive",
    "read_source_text",
    "reevaluate_graph",
]
