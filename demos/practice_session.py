"""The terminal session of practice.py: ask the questions, mark the answers and keep the score."""

import textwrap
from contextlib import suppress
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from practice_topics import TOPICS, generate_questions

from autograd import parse_answer

MAX_RETRIES_PER_TOPIC = 2  # each wrong answer adds one question, up to this limit
SUMMARY_INTERVAL = 5  # questions
LINE_WIDTH = 100


class Outcome(IntEnum):
    """The outcome of a part, from best to worst. A question has that of its worst part."""

    RIGHT = 0
    SKIPPED = 1
    WRONG = 2


class Result(NamedTuple):
    topic: str
    outcome: Outcome


def run_session(topics, questions_per_topic, seed):
    """Ask the questions of each topic until they end or the student quits, then print the score."""
    print(f"To sit this paper again, add --seed {seed}")
    print("Give a fraction or three significant figures, and a vector as in 1, 2. Logarithms are")
    print("natural. Type s to skip, or q to quit.")
    results = []
    with suppress(EOFError, KeyboardInterrupt):
        for topic in topics:
            ask_topic(topic, questions_per_topic, seed, results)
    print_summary("In all", results)
    if missed_topics := list_missed_topics(results):
        print(f"For more on those, add --topic {' '.join(missed_topics)}")


def ask_topic(topic, question_count, seed, results):
    """Ask `question_count` questions and any retries, and append each outcome to `results`."""
    questions = generate_questions(topic, seed)
    remaining_count = question_count
    retry_count = 0
    while remaining_count:
        number = len(results) + 1
        print(f"\nQuestion {number}: {TOPICS[topic].title}")
        outcome = ask_question(next(questions))
        results.append(Result(topic, outcome))
        if number % SUMMARY_INTERVAL == 0:
            heading = f"Questions {number - SUMMARY_INTERVAL + 1} to {number}"
            print_summary(heading, results[-SUMMARY_INTERVAL:])
        if outcome is Outcome.WRONG and retry_count < MAX_RETRIES_PER_TOPIC:
            retry_count += 1
        else:
            remaining_count -= 1


def ask_question(question):
    """Ask each part, print the working, and return the worst outcome."""
    print(question.text)
    outcomes = []
    for prompt, part in zip(question.format_prompts(), question.parts):
        print(prompt)
        outcomes.append(ask_part(part))
        answer = ", ".join(f"{number + 0:.4g}" for number in np.ravel(part.step.answer))  # no −0
        print(f"The answer is {answer}.")
    print(textwrap.indent(str(question.explanation), "    "))
    return max(outcomes)


def ask_part(part):
    """Read answers until one is right or wrong, or the student skips. Quitting raises EOFError."""
    while (text := input("> ").strip().lower()) != "s":
        if text == "q":
            raise EOFError
        try:
            mark = part.step.mark(text)
        except ValueError as error:
            print(f"{error} Or type s to skip, or q to quit.")
            continue
        sentences = [
            sentence
            for answer, sentence in part.extra_mistakes
            if answer == parse_answer(text)  # only a scalar part has extra mistakes
        ]
        print(textwrap.fill(" ".join([str(mark), *sentences]), LINE_WIDTH))
        if not mark.too_rough:
            return Outcome.RIGHT if mark.right else Outcome.WRONG
    print("Skipped.")
    return Outcome.SKIPPED


def list_missed_topics(results):
    """Return each topic that has a wrong or skipped question, once."""
    return list(dict.fromkeys(topic for topic, outcome in results if outcome is not Outcome.RIGHT))


def print_summary(heading, results):
    right_count = sum(outcome is Outcome.RIGHT for _, outcome in results)
    print(f"\n== {heading}: {right_count} of {len(results)} right.")
    missed_topics = list_missed_topics(results)
    strong_topics = dict.fromkeys(topic for topic, _ in results if topic not in missed_topics)
    for label, topics in [("Strong", strong_topics), ("To practise", missed_topics)]:
        if topics:
            titles = ", ".join(TOPICS[topic].title for topic in topics)
            print(textwrap.fill(f"{label}: {titles}.", LINE_WIDTH))
