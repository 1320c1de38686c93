"""Rewrite a generated formula as a person would write it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import reduce
from operator import mul

from .expressions import ONE, Call, Constant, Expr, Symbol, make_sum
from .ops import CallKind

_PRODUCT_KINDS = (CallKind.MULTIPLY, CallKind.DIVIDE, CallKind.NEGATE)


def simplify_expr(expr: Expr) -> Expr:
    """Combine constants, factors and like terms: ½·2(ŷ − y)¹·(−1) is y − ŷ, and a + a is 2a.

    A sum inside another call is the student's own, and stays as written.
    """
    if not isinstance(expr, Call):
        return expr
    args = tuple([arg if arg.kind is CallKind.SUM else simplify_expr(arg) for arg in expr.args])
    if expr.kind is CallKind.SUM:
        return _combine_like_terms(args)
    if expr.kind is CallKind.POWER and args[1].is_constant(0):
        return ONE
    if expr.kind is CallKind.POWER and args[1].is_constant(1):
        return args[0]
    call = Call(expr.op, args)
    return _combine_like_terms([call]) if call.kind in _PRODUCT_KINDS else call


def _combine_like_terms(terms: Sequence[Expr]) -> Expr:
    """Sum `terms`, adding the coefficients of those that have the same factors."""
    monomials: dict[Hashable, _Monomial] = {}
    for term in terms:
        monomial = _Monomial(term)
        like_term = monomials.setdefault(frozenset(monomial.exponents.items()), monomial)
        if like_term is not monomial:
            like_term.coefficient += monomial.coefficient
    first, *others = monomials.values()
    combined = [first.build_expr(first.coefficient)]
    for monomial in others:
        # With its sign outside, a term reads x − 2y, and not x + (−2y).
        magnitude = monomial.build_expr(abs(monomial.coefficient))
        combined.append(-magnitude if monomial.coefficient < 0 else magnitude)
    return make_sum(combined)


class _Monomial:
    """A term as a constant coefficient times factors with integer exponents."""

    def __init__(self, term: Expr) -> None:
        self.factors: dict[Hashable, Expr] = {}  # by `Expr.key`, as are the exponents
        self.exponents: Counter[Hashable] = Counter()
        self.coefficient = self._collect_factors(term, 1)

    def build_expr(self, coefficient: float) -> Expr:
        """Write the factors times `coefficient`, as a fraction if an exponent is negative."""
        if coefficient == 0:
            return Constant(0.0)
        numerator = self._build_powers(sign=1)
        denominator = self._build_powers(sign=-1)
        if coefficient < 0:
            is_lone_factor = len(numerator) == 1 and not denominator and coefficient == -1
            if (index := _find_reversible_difference(numerator, is_lone_factor)) is not None:
                left, right = numerator[index].args
                numerator[index] = right - left
                coefficient = -coefficient
        numerator.sort(key=lambda factor: not isinstance(factor, Symbol))
        is_negated = coefficient == -1 and bool(numerator)
        if not numerator or abs(coefficient) != 1:
            numerator.insert(0, Constant(coefficient))
        result: Expr = reduce(mul, numerator)
        if denominator:
            result = result / reduce(mul, denominator)
        return -result if is_negated else result

    def _collect_factors(self, expr: Expr, exponent: int) -> float:
        """Record the factors of `expr` to the power `exponent`, and return its coefficient."""
        collect = self._collect_factors
        match expr:
            case Constant():
                return float(expr.scalar)
            case Call(CallKind.NEGATE, [operand]):
                return -collect(operand, exponent)
            case Call(CallKind.MULTIPLY, [left, right]):
                return collect(left, exponent) * collect(right, exponent)
            case Call(CallKind.POWER, [base, power]) if power.is_constant(2):
                return collect(base, 2 * exponent) ** 2
            case Call(CallKind.DIVIDE, [left, right]):
                return collect(left, exponent) / collect(right, -exponent)
        self.factors[expr.key] = expr
        self.exponents[expr.key] += exponent
        return 1.0

    def _build_powers(self, sign: int) -> list[Expr]:
        """Return the factors of the numerator for `sign` 1, or of the denominator for −1."""
        powers = [(self.factors[key], sign * power) for key, power in self.exponents.items()]
        return [base if power == 1 else base**power for base, power in powers if power > 0]


def _find_reversible_difference(factors: Sequence[Expr], is_lone_factor: bool) -> int | None:
    """Return the index of a difference that can absorb a minus sign.

    1 − p is familiar as it stands, so it is reversed only where it is the whole term.
    """
    for index, factor in enumerate(factors):
        is_difference = factor.kind is CallKind.SUBTRACT
        if is_difference and (is_lone_factor or not factor.args[0].is_constant(1)):
            return index
    return None
