"""Exam practice: questions to work by hand, one at a time, easy first.

Each answer is marked, a known slip is named, and the working is shown. A mistake is followed by a
similar question.
"""

import argparse
import random
from itertools import islice
from pathlib import Path

import common  # noqa: F401 (it sets up the console)
from practice_session import run_session
from practice_topics import TOPICS, generate_questions

from autograd import save_paper

QUESTIONS_PER_CHOSEN_TOPIC = 3


def write_paper(path, topics, questions_per_topic, seed):
    """Write the questions to `path`, and the questions with their working to a key beside it."""
    items = [
        ("\n".join([question.text, *question.format_prompts()]), question.explanation)
        for topic in topics
        for question in islice(generate_questions(topic, seed), questions_per_topic)
    ]
    key_path = path.with_stem(f"{path.stem}-key")
    save_paper(path, [text for text, _ in items], title=f"Practice paper {seed}")
    save_paper(key_path, items, title=f"Key to practice paper {seed}")
    print(f"Wrote {path} and {key_path}")


def create_parser():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, help="the same seed gives the same paper")
    parser.add_argument(
        "--topic",
        nargs="+",
        action="extend",
        choices=TOPICS,
        metavar="TOPIC",
        help=f"{QUESTIONS_PER_CHOSEN_TOPIC} questions on each of these only: {', '.join(TOPICS)}",
    )
    parser.add_argument(
        "--sheet", type=Path, metavar="FILE", help="write a paper (.tex or .md) and its key"
    )
    return parser


def main():
    parser = create_parser()
    options = parser.parse_args()
    seed = random.randrange(10_000) if options.seed is None else options.seed
    topics = list(dict.fromkeys(options.topic or TOPICS))
    questions_per_topic = QUESTIONS_PER_CHOSEN_TOPIC if options.topic else 1
    if options.sheet is None:
        run_session(topics, questions_per_topic, seed)
        return
    try:
        write_paper(options.sheet, topics, questions_per_topic, seed)
    except (ValueError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
