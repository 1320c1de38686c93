"""The engine's interface for `nn`, `gradcheck` and the lessons.

Those packages import the engine only through this module and `autograd.utils`, and never touch a
Value's private fields. Each name is documented where it is defined. The interface is internal to
stepgrad, and may change between releases.
"""

from . import dispatch, primitives
from .accessors import (
    as_value,
    assign_sequence_number,
    create_parameters,
    find_logits_node,
    get_call_site,
    get_local_grads,
    get_logits,
    get_number,
    get_numbers,
    get_op,
    get_operand_numbers,
    get_operands,
    get_scalar_operands,
    is_parameter,
    set_numbers,
    validate_values,
)
from .call_sites import LIBRARY_PATH_PREFIXES, CallSite, is_library_frame
from .conversion import Number, as_float, is_number
from .data_reads import record_array_read
from .errors import UndefinedError, evaluate_ieee754
from .gradients import compute_gradients
from .graph import get_sequence_number, next_sequence_number, sort_topologically
from .guards import UnsupportedAttribute
from .migrations import install_aliases
from .numeric_types import FloatArray, Numeric, RuleResult, Symbolic, Vector, VectorRuleResult
from .read_records import (
    DataRead,
    ReadKind,
    find_influential_read,
    get_data_read,
    has_complete_records,
    preserve_shared_records,
)
from .registry import Op, OpCategory, register_op
from .tracing import Tracer, active_trace
from .utils.garbage_collection import pause_garbage_collector
from .value import Operand, Scalar, Value, apply_binary
from .variables import Scope, find_user_frames, find_variable_names, read_scopes
from .vector_ops import OperandVector, apply_vector
from .weighted_sums import SumGroup, WeightedSum, find_weighted_sums, group_into_layers

__all__ = [  # noqa: RUF022 (grouped by purpose)
    # Types
    "FloatArray",
    "Number",
    "Numeric",
    "Operand",
    "RuleResult",
    "Scalar",
    "Symbolic",
    "UndefinedError",
    "Value",
    "Vector",
    "VectorRuleResult",
    # Defining and applying ops
    "Op",
    "OpCategory",
    "OperandVector",
    "apply_binary",
    "apply_vector",
    "dispatch",
    "evaluate_ieee754",
    "primitives",
    "register_op",
    # Reading a graph
    "SumGroup",
    "WeightedSum",
    "compute_gradients",
    "find_logits_node",
    "find_weighted_sums",
    "get_local_grads",
    "get_logits",
    "get_op",
    "get_operand_numbers",
    "get_operands",
    "get_scalar_operands",
    "get_sequence_number",
    "group_into_layers",
    "next_sequence_number",
    "sort_topologically",
    # Numbers and parameters
    "as_float",
    "as_value",
    "create_parameters",
    "get_number",
    "get_numbers",
    "is_number",
    "is_parameter",
    "set_numbers",
    "validate_values",
    # The user's program: call sites, data reads and variables
    "CallSite",
    "DataRead",
    "LIBRARY_PATH_PREFIXES",
    "ReadKind",
    "Scope",
    "find_influential_read",
    "find_user_frames",
    "find_variable_names",
    "get_call_site",
    "get_data_read",
    "has_complete_records",
    "is_library_frame",
    "preserve_shared_records",
    "read_scopes",
    "record_array_read",
    # Tracing
    "Tracer",
    "active_trace",
    "assign_sequence_number",
    # Other
    "UnsupportedAttribute",
    "install_aliases",
    "pause_garbage_collector",
]
