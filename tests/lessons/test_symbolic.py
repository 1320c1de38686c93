"""Expressions, their derivatives and their printed form, with no graph involved."""

import math

import numpy as np
import pytest

from autograd.extend import dispatch, primitives
from autograd.lessons.symbolic import (
    CHAIN_PRODUCT,
    CallKind,
    Constant,
    Derivative,
    Equation,
    FunctionDerivative,
    Name,
    Printer,
    QualifiedName,
    Style,
    Symbol,
    compute_softmax,
    evaluate_expr,
    find_gradient_paths,
    find_sufficient_digits,
    format_significant,
    identify_activation,
    make_call,
    make_result_symbol,
    make_sum,
    make_table,
    recognize_activation,
    simplify_expr,
    typeset_variable,
)

a = Symbol(Name("a"), 0.5)
b = Symbol(Name("b"), -2.0)
W = Symbol(Name("W"), np.array([[1.0, 2.0], [3.0, 4.0]]))
x = Symbol(Name("x"), np.array([[1.0], [-1.0]]))
exp = dispatch.exp
format_formula = Printer().format_formula


@pytest.mark.parametrize(
    ("formula", "in_symbols", "in_numbers"),
    [
        (a + b, "a + b", "0.5 + (−2)"),
        (a - (b + 1), "a − (b + 1)", "0.5 − (−2 + 1)"),
        (-(a + b), "−(a + b)", "−(0.5 + (−2))"),
        (a * b, "a·b", "0.5 × (−2)"),
        (a * 3, "3a", "3 × 0.5"),
        (0.5 * (a - b) ** 2, "½(a − b)²", "0.5 × (0.5 − (−2))²"),
        (2 * dispatch.sin(a), "2·sin(a)", "2 × sin(0.5)"),
        (make_call(CHAIN_PRODUCT, a, 3), "a × 3", "0.5 × 3"),
        ((a + 1) / (a * b), "(a + 1)/(a·b)", "(0.5 + 1)/(0.5 × (−2))"),
        (a ** (b + 1), "a^(b + 1)", "0.5^(−2 + 1)"),
        (dispatch.log(a), "ln(a)", "ln(0.5)"),
        (dispatch.maximum(0.0, a), "max(a, 0)", "max(0.5, 0)"),
        (W.transpose() @ x, "Wᵀx", "[[1, 3], [2, 4]] (1, −1)"),
        ((W @ x) * x, "(Wx) ⊙ x", "([[1, 2], [3, 4]] (1, −1)) ⊙ (1, −1)"),
        (make_table([[a + 1], [b]]), "(a + 1, b)", "(1.5, −2)"),
    ],
)
def test_printing_rules(formula, in_symbols, in_numbers):
    assert format_formula(formula) == in_symbols
    assert Printer().format_expr(formula, Style(as_numbers=True, digits=4)).text == in_numbers


def test_long_sum_is_abbreviated():
    terms = [Symbol(Name("t", str(index)), 1.0) for index in range(25)]
    assert format_formula(make_sum(terms)) == "t₀ + … + t₂₄"
    assert "…" not in format_formula(make_sum(terms[:24]))
    assert Printer(abbreviates_sums=True).format_formula(make_sum(terms[:5])) == "t₀ + … + t₄"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        (Name("w", "21", layer=1, prime_count=1), "w₂₁⁽¹⁾′"),
        (Name("w", prime_count=4), "w[5]"),
        (typeset_variable("x_bar2"), "x\N{COMBINING MACRON}₂"),
        (typeset_variable("crowbar"), "crowbar"),
        (typeset_variable("xi"), "xi"),
        (Derivative(Name("L"), Name("a + b")), "∂L/∂(a + b)"),
        (Derivative(Name("L"), Name("w"), via=Name("h")), "∂L/∂w via h"),
        (Derivative(Name("L"), Name("w"), via=Name("L")), "∂L/∂w direct"),
        (QualifiedName("new", Name("w")), "new w"),
        (FunctionDerivative("g", Name("z")), "g′(z)"),
    ],
)
def test_name_formats(name, expected):
    assert Printer().format_name(name) == expected


def test_message_formats_each_kind_of_part():
    result = make_result_symbol(Name("h"), a * b)
    message = t"{2} of {[a, b]}: {Equation(result, a * b)}, not {-0.25}"
    assert Printer().format_message(message) == "2 of a, b: h = a·b = 0.5 × (−2) = −1, not −0.25"


def test_key_compares_structure_and_symbol_identity():
    assert (a * 2).key == (a * 2).key
    assert (a * 2).key != (a.with_name(a.name) * 2).key


def test_sum_is_flat_and_has_no_zero():
    assert (a + 0 + (b + a)).args == (a, b, a)
    assert make_sum([]).is_constant(0)


def test_substitution_reevaluates_and_leaves_the_original():
    formula = a * b + a
    assert formula.substitute({a: Constant(3.0)}.get).value == -3
    assert format_formula(formula.rename_symbols({a: a.with_name(Name("c"))})) == "c·b + c"
    assert (format_formula(formula), formula.value) == ("a·b + a", -0.5)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (a + a, "2a"),
        (a - b + (-2 * a) + a, "a − b − a"),
        (0.5 * (2 * (a - b) ** 1) * -1, "b − a"),
        (-(a * (1 - a)), "−a·(1 − a)"),
        (-(1 - a), "a − 1"),
        (a * b / (b * b), "a/b"),
        (a**0 * b, "b"),
        (b * (a + a), "b·(a + a)"),
    ],
)
def test_simplification(formula, expected):
    simplified = simplify_expr(formula)
    assert format_formula(simplified) == expected
    assert simplified.value == pytest.approx(formula.value)


@pytest.mark.parametrize(
    "formula",
    [a * a * b, a / (b - a), dispatch.tanh(a * b), a**3, dispatch.sqrt(a) * exp(a), abs(a * b)],
)
def test_gradient_paths_sum_to_the_finite_difference(formula):
    gradient = make_sum(path.gradient for path in find_gradient_paths(formula) if path.leaf is a)
    above, below = (evaluate_expr(formula, None, {a: a + step}) for step in (1e-6, -1e-6))
    assert gradient.value == pytest.approx((above - below) / 2e-6, rel=1e-6)


def test_leaky_relu_has_a_named_derivative():
    formula = make_call(primitives.leaky_relu, b)
    [path] = find_gradient_paths(formula)
    assert (format_formula(formula), formula.value) == ("LeakyReLU(b)", -0.02)
    assert (format_formula(path.gradient), path.gradient.value) == ("LeakyReLU′(b)", 0.01)


def test_gradient_reuses_the_result_symbol():
    formula = dispatch.sigmoid(a)
    [path] = find_gradient_paths(formula, make_result_symbol(Name("h"), formula))
    assert format_formula(path.gradient) == "h·(1 − h)"
    assert path.calls == ((formula, 0),)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (1 / (1 + exp(-a)), "σ(a)"),
        (exp(a + b) / (exp(a + b) + 1), "σ(a + b)"),
        ((exp(2 * a) - 1) / (exp(2 * a) + 1), "tanh(a)"),
        (1 / (2 + exp(-a)), "1/(2 + exp(−a))"),
        (b / (1 + exp(-a)), "b/(1 + exp(−a))"),
    ],
)
def test_written_out_activation_is_recognized(formula, expected):
    assert format_formula(recognize_activation(formula)) == expected


def test_activation_is_identified_by_its_values():
    assert identify_activation(math.tanh) is primitives.tanh
    assert identify_activation(lambda z: (1 + math.tanh(z / 2)) / 2) is primitives.sigmoid
    assert identify_activation(math.atan) is None


def test_undefined_result_is_nan():
    logarithm = dispatch.log(b)
    assert logarithm.kind is CallKind.LOG
    assert math.isnan(logarithm.value)


def test_softmax_is_stable_and_by_column():
    logits = np.array([[1000.0, 0.0], [1000.0, math.log(3)]])
    assert compute_softmax(logits) == pytest.approx(np.array([[0.5, 0.25], [0.5, 0.75]]))


@pytest.mark.parametrize(
    ("number", "expected"), [(0.125, "0.13"), (-0.0, "0"), (12345.6, "12346"), (1.25e7, "1.3e+07")]
)
def test_two_significant_digits(number, expected):
    assert format_significant(number, 2) == expected


def test_cancellation_needs_more_digits():
    formula = Symbol(Name("c"), 1.00001) - 1
    assert find_sufficient_digits(formula, make_result_symbol(Name("d"), formula), 4) == 6


def test_only_rounding_error_is_displayed_as_zero():
    assert make_result_symbol(Name("d"), Constant(0.1) + 0.2 - 0.3).display_value == 0
    assert make_result_symbol(Name("d"), a * 1e-20).display_value == 5e-21
