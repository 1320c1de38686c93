"""Convert the grader's constants and answer keys to the JSON types of `page_data`."""

from . import parser
from .answer_key import AnswerKey
from .messages import MESSAGES
from .page_data import AnswerKeyData, DistractorData, GradingData, ParserData, TargetData
from .targets import EPSILON, SINGLE_DIGIT_RESOLUTION, ZERO_RESOLUTION, Target


def export_grading_data() -> GradingData:
    """Return the patterns, messages and constants that every step shares."""
    parser_data = ParserData(
        max_length=parser.MAX_ENTRY_LENGTH,
        replacements=parser.REPLACEMENTS,
        answer_pattern=parser.ANSWER_PATTERN,
        ambiguous_comma_pattern=parser.AMBIGUOUS_COMMA_PATTERN,
        precision_pattern=parser.PRECISION_PATTERN,
    )
    return GradingData(
        parser=parser_data,
        messages=MESSAGES,
        single_digit_resolution=SINGLE_DIGIT_RESOLUTION,
        zero_resolution=ZERO_RESOLUTION,
        epsilon=EPSILON,
    )


def export_answer_key(key: AnswerKey) -> AnswerKeyData:
    """Return one step's key as plain lists and numbers."""
    return AnswerKeyData(
        shape=key.shape,
        entry_labels=[key.format_entry_label(index) for index in range(key.entry_count)],
        correct=_export_target(key.correct),
        lower_bounds=key.lower_bounds.tolist(),
        upper_bounds=key.upper_bounds.tolist(),
        old_weights=key.old_weights.tolist(),
        distractors=[
            DistractorData(
                target=_export_target(target),
                sentence=mistake.sentence,
                topic=mistake.topic,
                must_be_excluded=must_be_excluded,
            )
            for mistake, target, must_be_excluded in key.distractors
        ],
        single_digit_is_exact=key.single_digit_is_exact,
        topic=key.topic,
    )


def _export_target(target: Target) -> TargetData:
    return TargetData(values=target.values.tolist(), tolerances=target.tolerances.tolist())
