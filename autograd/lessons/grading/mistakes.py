"""Apply a mistake rule to a step: compute the answer that it gives, and write its sentence."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..symbolic import (
    Expr,
    ExprLike,
    Number,
    Printer,
    as_expr,
    compute_display_value,
    evaluate_expr,
    join_sides,
)
from .matchers import MAX_ALTERNATIVE_COUNT, Match, StepContext
from .topics import DEFAULT_TOPICS

_MAX_LISTED_MATCHES = 3
_PLACEHOLDER = re.compile(r"{(\w+)(?::(symbols|number))?}")


class MistakeRule:
    """One way to get a step wrong: the student writes `replace(match)` in place of `match.expr`.

    Args:
        name: a short name, as listed in `mark.slips`.
        find: a matcher, which yields each `Match` in a step.
        replace: returns an expression or a number, or None if the mistake is impossible there.
        sentence: the feedback. {field} is that field of the match, written "symbols = number";
            {field:symbols} and {field:number} give one side. It must not reveal a later answer.
        topic: what to practise. The default depends on the kind of step.
        supersedes: the name of a later, vaguer rule, which is omitted if it gives the same answer.
    """

    def __init__[M: Match](
        self,
        *,
        name: str,
        find: Callable[[StepContext], Iterable[M]],
        replace: Callable[[M], ExprLike | None],
        sentence: str,
        topic: str = "",
        supersedes: str = "",
    ) -> None:
        def find_rewrites(context: StepContext) -> list[tuple[Match, Expr]]:
            rewrites = [(match, replace(match)) for match in find(context)]
            return [(match, as_expr(new)) for match, new in rewrites if new is not None]

        self.name = name
        self.find_rewrites = find_rewrites
        self.sentence = sentence
        self.topic = topic
        self.supersedes = supersedes


@dataclass(frozen=True)
class Mistake:
    """A known way to get one step wrong. `step.slips` is a list of these."""

    name: str
    topic: str
    sentence: str
    answer: Number


class _Variant(NamedTuple):
    """One way to apply a rule to a step."""

    matches: Sequence[Match]
    replacements: Mapping[Expr, Expr]


def find_mistakes(
    rules: Iterable[MistakeRule], context: StepContext
) -> Iterator[tuple[Mistake, Mapping[Expr, Expr]]]:
    """Yield each mistake that can be made in a step, with its replacements in the step's formula.

    A mistake may happen to give the correct answer, as omitting a factor of 1 does.
    """
    correct_answer = context.step.answer
    seen = set[tuple[str, bytes]]()
    for rule in rules:
        for matches, replacements in _list_variants(rule, context):
            answer = evaluate_expr(context.formula, None, replacements)
            if np.size(answer) != np.size(correct_answer) or not np.isfinite(answer).all():
                continue
            fingerprint = np.asarray(answer, np.float32).tobytes()  # ignores floating-point error
            if (rule.name, fingerprint) in seen:
                continue
            seen |= {(rule.name, fingerprint), (rule.supersedes, fingerprint)}
            mistake = Mistake(
                name=rule.name,
                topic=rule.topic or DEFAULT_TOPICS[context.step.kind],
                sentence=_format_sentence(rule.sentence, matches, context.lesson.printer),
                answer=_reshape_like(answer, correct_answer),
            )
            yield mistake, replacements


def _list_variants(rule: MistakeRule, context: StepContext) -> list[_Variant]:
    """Return one variant that rewrites every match, since a student repeats a mistake.

    If several matches rewrite the same expression, each is a variant of its own.
    """
    rewrites = rule.find_rewrites(context)
    replacements = {match.expr: new for match, new in rewrites}
    if len(replacements) == len(rewrites):
        return [_Variant([match for match, _ in rewrites], replacements)] if rewrites else []
    return [_Variant([match], {match.expr: new}) for match, new in rewrites[:MAX_ALTERNATIVE_COUNT]]


def _reshape_like(number: Number, reference: Number) -> Number:
    if isinstance(reference, np.ndarray):
        return np.reshape(number, reference.shape)
    return float(number)


def _format_sentence(template: str, matches: Sequence[Match], printer: Printer) -> str:
    """Fill in `template`. For several matches, each placeholder becomes a list: "b and c"."""

    def format_placeholder(placeholder: re.Match[str]) -> str:
        field_name, side = placeholder.groups()
        fields = [getattr(match, field_name) for match in matches[:_MAX_LISTED_MATCHES]]
        texts = list(dict.fromkeys(_format_field(field, side, printer) for field in fields))
        if len(matches) > _MAX_LISTED_MATCHES:
            texts.append(f"{len(matches) - _MAX_LISTED_MATCHES} more")
        *others, last = texts
        return f"{', '.join(others)} and {last}" if others else last

    return _PLACEHOLDER.sub(format_placeholder, template)


def _format_field(field: Expr | str, side: str | None, printer: Printer) -> str:
    """Format one field of a match. A computed matrix is written in symbols only."""
    if isinstance(field, str) or side == "symbols" or (field.is_matrix and field.args):
        return printer.format_message(field)
    number = printer.format_number(compute_display_value(field, field.value))
    return number if side == "number" else join_sides(printer.format_message(field), number)
