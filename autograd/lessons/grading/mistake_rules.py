"""The table of the mistakes that students make.

To add one, add a `MistakeRule` to the list for its kind of step. Its `find` is a matcher from
matchers/, and the fields of that matcher's matches are available to `replace` and `sentence`.
"""

import math

import numpy as np

from autograd.extend import primitives

from ..steps import EdgeStep, ForwardStep, LessonStep, MatrixStep, SummaryStep, UpdateStep
from ..symbolic import CallKind, make_call
from . import topics
from .matchers import backward, forward, update
from .mistakes import MistakeRule

# These three apply to more than one kind of step.
TRANSPOSED = MistakeRule(
    name="transposed",
    find=forward.find_transposable_matrices,
    replace=lambda match: match.other,
    sentence="Check for a transpose. W has a row for each neuron; going back, use Wᵀ.",
)
WRONG_SIGN = MistakeRule(
    name="wrong sign",
    find=forward.find_whole_formula,
    replace=lambda match: -match.expr,
    sentence="That has the wrong sign.",
    topic=topics.SIGNS,
)
UPDATED_TOO_EARLY = MistakeRule(
    name="updated too early",
    find=update.find_early_updates,
    replace=lambda match: match.other,
    sentence="That uses weights that had already moved. Find every gradient before you move any.",
    topic=topics.UPDATES,
)

FORWARD_RULES = [
    MistakeRule(
        name="no exponentials",
        find=forward.find_exponentials,
        replace=lambda match: match.other,
        sentence="That leaves out the exponentials, as in {expr}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="log base 10",
        find=forward.find_calls(CallKind.LOG),
        replace=lambda match: match.expr / math.log(10),
        sentence="That uses log₁₀. Use the natural logarithm: {expr}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="wrong class",
        find=forward.find_other_classes,
        replace=lambda match: match.other,
        sentence="That is for the wrong class: it has {other:symbols} in place of {expr:symbols}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="lost a ½",
        find=forward.find_half_factors,
        replace=lambda match: 1,
        sentence="That leaves out the ½.",
    ),
    MistakeRule(
        name="did not square",
        find=forward.find_squares,
        replace=lambda match: match.argument,
        sentence="That does not square {argument}.",
    ),
    MistakeRule(
        name="did not square",
        find=forward.find_squares,
        replace=lambda match: abs(match.argument),
        sentence="That uses the absolute value, not the square, of {argument}.",
    ),
    MistakeRule(
        name="did not divide",
        find=forward.find_constant_divisors,
        replace=lambda match: 1,
        sentence="That does not divide by {expr}.",
    ),
    MistakeRule(
        name="no bias",
        find=forward.find_biases,
        replace=lambda match: match.expr - match.term,
        sentence="That leaves out {term}.",
        supersedes="left out a term",
    ),
    MistakeRule(
        name="left out a term",
        find=forward.find_addends,
        replace=lambda match: match.expr - match.term,
        sentence="That leaves out {term}.",
    ),
    MistakeRule(
        name="no activation",
        find=forward.find_calls(
            CallKind.SIGMOID, CallKind.TANH, CallKind.RELU, CallKind.LEAKY_RELU
        ),
        replace=lambda match: match.argument,
        sentence="That leaves out the activation: {expr}.",
    ),
    MistakeRule(
        name="exp(+z)",
        find=forward.find_calls(CallKind.SIGMOID),
        replace=lambda match: make_call(primitives.sigmoid, -match.argument),
        sentence="The sigmoid has a minus sign in its exponent: 1/(1 + exp(−z)).",
    ),
    TRANSPOSED,
    WRONG_SIGN,
]

BACKWARD_RULES = [
    MistakeRule(
        name="one path",
        find=backward.find_contributions,
        replace=lambda match: match.contribution,
        sentence="That is only {path}. {other_paths}, which adds {remainder:number}.",
        topic=topics.PATHS,
    ),
    MistakeRule(
        name="multiplied the paths",
        find=backward.find_contributions,
        replace=lambda match: math.prod(term.scalar for term in match.expr.args),
        sentence="That multiplies the paths. They add up, to {expr:number}.",
        topic=topics.PATHS,
    ),
    MistakeRule(
        name="left out a path",
        find=backward.find_contributions,
        replace=lambda match: match.remainder if len(match.expr.args) > 2 else None,
        sentence="That leaves out {path}, which adds {contribution:number}.",
        topic=topics.PATHS,
    ),
    MistakeRule(
        name="skipped the slope",
        find=backward.find_derivatives(
            CallKind.SIGMOID, CallKind.TANH, CallKind.LEAKY_RELU, CallKind.USER_FUNCTION
        ),
        replace=lambda match: match.replace_derivative(1),
        sentence="That skips the slope of {call:symbols}.",
        topic=topics.ACTIVATIONS,
        supersedes="stored gradient alone",
    ),
    MistakeRule(
        name="ignored an off ReLU",
        find=backward.find_derivatives(CallKind.RELU),
        replace=lambda match: (
            None if np.all(match.derivative.value) else match.replace_derivative(1)
        ),
        sentence="That goes through a ReLU that is off, at {argument}.",
        topic=topics.ACTIVATIONS,
        supersedes="stored gradient alone",
    ),
    MistakeRule(
        name="input for output",
        find=backward.find_derivatives(CallKind.SIGMOID),
        replace=lambda match: match.replace_derivative(match.argument * (1 - match.argument)),
        sentence="That uses z(1 − z). The slope is σ(1 − σ), where σ is the output, {call:number}.",
        topic=topics.ACTIVATIONS,
    ),
    MistakeRule(
        name="input for output",
        find=backward.find_derivatives(CallKind.TANH),
        replace=lambda match: match.replace_derivative(1 - match.argument**2),
        sentence=(
            "That uses 1 − z². The slope is 1 − tanh², where tanh is the output, {call:number}."
        ),
        topic=topics.ACTIVATIONS,
    ),
    MistakeRule(
        name="slope at the output",
        find=backward.find_derivatives(CallKind.SIGMOID, CallKind.TANH),
        replace=lambda match: match.replace_derivative(match.differentiate_at_output()),
        sentence="That takes the slope at the output, {call}. Take it at the input, {argument}.",
        topic=topics.ACTIVATIONS,
    ),
    MistakeRule(
        name="own operand",
        find=backward.find_derivatives(CallKind.MULTIPLY),
        replace=lambda match: (
            match.replace_derivative(match.argument) if match.argument.name else None
        ),
        sentence=(
            "That takes {argument} as its own slope. Its slope is the other factor, {derivative}."
        ),
        topic=topics.PRODUCTS,
    ),
    MistakeRule(
        name="wrong class",
        find=backward.find_other_targets,
        replace=lambda match: match.other,
        sentence="That is for the wrong class: it has {other:number} in place of {expr}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="no target",
        find=backward.find_logit_gradients,
        replace=lambda match: match.prediction if np.any(match.target.value) else None,
        sentence="That uses {prediction:symbols} in place of {expr}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="squared-error delta",
        find=backward.find_logit_gradients,
        replace=lambda match: match.expr * match.prediction * (1 - match.prediction),
        sentence="That is for the squared error. With cross-entropy, p(1 − p) cancels: {expr}.",
        topic=topics.LOSSES,
    ),
    MistakeRule(
        name="local gradient alone",
        find=backward.find_chain_products,
        replace=lambda match: match.local,
        sentence="That uses the local gradient alone, {local}. Multiply it by {upstream}.",
    ),
    MistakeRule(
        name="stored gradient alone",
        find=backward.find_chain_products,
        replace=lambda match: match.upstream,
        sentence="That uses the stored gradient alone, {upstream}. Multiply it by {local}.",
    ),
    MistakeRule(
        name="added the gradients",
        find=backward.find_chain_products,
        replace=lambda match: match.upstream + match.local,
        sentence="That adds {upstream} and {local}. The chain rule multiplies them.",
    ),
    MistakeRule(
        name="lost a 2",
        find=backward.find_gradients_with_factor_two,
        replace=lambda match: match.expr / 2,
        sentence="That halves {expr}. Did you lose a 2?",
    ),
    MistakeRule(
        name="lost a ½",
        find=backward.find_gradients_with_factor_two,
        replace=lambda match: match.expr * 2,
        sentence="That doubles {expr}. Did you lose a ½?",
    ),
    MistakeRule(
        name="lost the exponent",
        find=backward.find_power_derivatives,
        replace=lambda match: match.replace_derivative(match.derivative / match.call.args[1]),
        sentence="That leaves out the factor n in the slope of {call:symbols}: xⁿ has n·xⁿ⁻¹.",
    ),
    MistakeRule(
        name="y − p",
        find=backward.find_differences,
        replace=lambda match: -match.expr,
        sentence="That has {expr:symbols} the wrong way round.",
        topic=topics.SIGNS,
        supersedes="wrong sign",
    ),
    MistakeRule(
        name="wrong sign",
        find=backward.find_last_local_gradient,
        replace=lambda match: -match.expr,
        sentence="That has the wrong sign for the local gradient {local}.",
        topic=topics.SIGNS,
    ),
    WRONG_SIGN,
    TRANSPOSED,
    UPDATED_TOO_EARLY,
]

UPDATE_RULES = [
    MistakeRule(
        name="no update",
        find=update.find_weight_update,
        replace=lambda match: match.weight,
        sentence="That is {weight}, as it was.",
    ),
    MistakeRule(
        name="added the step",
        find=update.find_weight_update,
        replace=lambda match: match.weight + match.change,
        sentence="That adds {change}. Subtract it, to move against the gradient.",
    ),
    MistakeRule(
        name="no learning rate",
        find=update.find_weight_update,
        replace=lambda match: match.weight - match.gradient,
        sentence="That subtracts the whole of {gradient}. Multiply it by the learning rate first.",
    ),
    MistakeRule(
        name="half the step",
        find=update.find_weight_update,
        replace=lambda match: match.weight - match.change / 2,
        sentence="That halves {change}.",
    ),
    MistakeRule(
        name="twice the step",
        find=update.find_weight_update,
        replace=lambda match: match.weight - match.change * 2,
        sentence="That doubles {change}.",
    ),
    UPDATED_TOO_EARLY,
]

RULES: dict[type[LessonStep], list[MistakeRule]] = {
    ForwardStep: FORWARD_RULES,
    EdgeStep: BACKWARD_RULES,
    MatrixStep: BACKWARD_RULES,
    UpdateStep: UPDATE_RULES,
    SummaryStep: FORWARD_RULES,  # the new loss is a forward pass
}
