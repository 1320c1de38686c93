"""The topics of practice.py, and the sequence of questions that a seed gives for each."""

import random
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import practice_questions as questions


class Topic(NamedTuple):
    title: str
    make_question: Callable[[random.Random], questions.Question]


# The keys are the values of --topic, from easiest to hardest.
TOPICS = {
    "counts": Topic("parameter counts", questions.make_parameter_count_question),
    "forward": Topic("a forward pass", questions.make_forward_pass_question),
    "sigmoid": Topic("the sigmoid", questions.make_sigmoid_question),
    "slope": Topic("the sigmoid's slope", questions.make_sigmoid_derivative_question),
    "softmax": Topic("softmax", questions.make_softmax_question),
    "cross-entropy": Topic("cross-entropy", questions.make_cross_entropy_question),
    "points": Topic("cross-entropy over a few points", questions.make_mean_loss_question),
    "chain": Topic("the chain rule", questions.make_chain_rule_question),
    "activation": Topic("backprop through an activation", questions.make_activation_question),
    "paths": Topic("paths that sum", questions.make_path_sum_question),
    "logits": Topic("the gradient at the logits", questions.make_logit_gradient_question),
    "delta": Topic("delta for a layer", questions.make_layer_delta_question),
    "update": Topic("a weight's update", questions.make_update_question),
    "double-softmax": Topic("softmax applied twice", questions.make_double_softmax_question),
}


def generate_questions(topic, seed):
    """Yield a topic's questions without end, with no two equal ones in a row.

    Each topic has its own random generator, so a retry in one does not change another's questions.
    """
    rng = random.Random(f"{seed} {topic}")
    previous_text = ""
    while True:
        question = TOPICS[topic].make_question(rng)
        if question.text != previous_text and has_distinct_mistakes(question):
            previous_text = question.text
            yield question


def has_distinct_mistakes(question):
    """Return whether each known mistake, typed to three figures, is recognised as itself alone."""
    format_answer = np.vectorize("{:#.3g}".format)
    return all(
        part.step.mark(format_answer(mistake.answer)).slips == (mistake.name,)
        for part in question.parts
        for mistake in part.step.slips
    )
