"""demos/practice.py, run by a simulated student who reads only the printed questions."""

import math
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.seeds import each_seed

SCRIPT_PATH = Path(__file__).parents[2] / "demos" / "practice.py"
TOPIC_COUNT = 14


def solve_question(topic, text):  # noqa: C901 (one case for each topic)
    """Return each part's answer, computed from the textbook formula without the library."""
    numbers = [float(n) for n in re.findall(r"(?<![\w^.])-?\d+(?:\.\d+)?", text)]
    match topic, numbers:
        case "parameter counts", [a, b, c]:
            return [a * b + b + b * c + c]
        case "a forward pass" | "delta for a layer", [x1, x2, a, b, c, d, b1, b2, *rest]:
            z = np.array([[a, b], [c, d]]) @ [x1, x2] + [b1, b2]
            if len(rest) == 3:
                return [z, np.maximum(z, 0) @ rest[:2] + rest[2]]
            W = np.reshape(rest[:4], (2, 2))
            delta = W @ np.maximum(z, 0) + rest[4:6] - rest[6:]
            return [delta, W.T @ delta * (z > 0)]
        case "the sigmoid", [w1, w2, b, x1, x2]:
            z = w1 * x1 + w2 * x2 + b
            return [z, 1 / (1 + math.exp(-z))]
        case "the sigmoid's slope", [_, s]:
            return [s * (1 - s)]
        case "softmax", [0, 1, 2, *z, k]:
            return [compute_probability(z, k)]
        case "cross-entropy", [0, 1, 2, *z, target, k]:
            return [compute_probability(z, k), -math.log(compute_probability(z, target))]
        case "cross-entropy over a few points", [y1, y2, y3, *ps, 1]:
            return [-sum(math.log(p if y else 1 - p) for p, y in zip(ps, [y1, y2, y3])) / 3]
        case "the gradient at the logits", [0, 1, 2, *z, target, k]:
            return [compute_probability(z, k), compute_probability(z, k) - (k == target)]
        case "the chain rule", [2, x, y, w1, w2]:
            error = w2 * w1 * x - y
            return [error, error * w2, error * w2 * x]
        case "backprop through an activation", [2, w, x, b, y]:
            h = 1 / (1 + math.exp(-w * x - b))
            return [h - y, (h - y) * h * (1 - h), (h - y) * h * (1 - h) * x]
        case "paths that sum", [a, b, z]:
            return [2 * a * z + b]
        case "a weight's update", [2, x, y, w1, w2, lr]:
            gradient = (w2 * w1 * x - y) * w2 * x
            return [gradient, w1 - lr * gradient]
        case "softmax applied twice", [classes]:
            return [math.e / (math.e + classes - 1), math.log(1 + (classes - 1) / math.e)]
    raise AssertionError(f"Cannot read this question on {topic}: {text}")


def compute_probability(logits, k):
    return math.exp(logits[int(k)]) / sum(map(math.exp, logits))


def parse_questions(output):
    """Return each question's topic title, and its text up to the end of the first prompt."""
    return re.findall(r"Question \d+: (.*?)\n(.*?\?)\n", output, re.DOTALL)


def parse_verdicts(output):
    return re.findall(r"^(?:> )*(Right|Wrong|Skipped)\.", output, re.MULTILINE)


def format_answer(answer):
    return ", ".join(f"{number:.3g}" for number in np.ravel(answer))


@pytest.fixture
def run_practice(monkeypatch, capsys):
    """Run the script with `replies`, then with right answers, and return its output.

    A reply is a line to type, a function of the right answer, or an exception to raise.
    """

    def run_practice(*replies, seed=0, options=()):
        pending_replies = list(replies)
        output = []

        def type_reply(prompt):
            output.append(capsys.readouterr().out)
            assert len(output) < 100, "the paper does not end"
            reply = pending_replies.pop(0) if pending_replies else format_answer
            if isinstance(reply, BaseException):
                raise reply
            if not callable(reply):
                return reply
            transcript = "".join(output)
            part_index = len(parse_verdicts(transcript.rpartition("\nQuestion ")[2]))
            return reply(solve_question(*parse_questions(transcript)[-1])[part_index])

        seed_options = [] if seed is None else [f"--seed={seed}"]
        monkeypatch.syspath_prepend(SCRIPT_PATH.parent)
        monkeypatch.setattr(sys, "argv", ["practice.py", *seed_options, *options])
        monkeypatch.setattr("builtins.input", type_reply)
        runpy.run_path(str(SCRIPT_PATH), run_name="__main__")
        return "".join(output) + capsys.readouterr().out

    return run_practice


@each_seed(4, 20)
def test_the_textbook_answers_get_full_marks(run_practice, seed):
    output = run_practice(seed=seed)
    assert set(parse_verdicts(output)) == {"Right"}
    assert len({topic for topic, _ in parse_questions(output)}) == TOPIC_COUNT
    assert f"In all: {TOPIC_COUNT} of {TOPIC_COUNT} right." in output
    assert "To practise" not in output


@pytest.mark.parametrize(
    ("topic", "replies", "expected_sentence"),
    [
        ("counts", [lambda count: str(count + 1)], "Wrong.\n"),
        ("sigmoid", [format_answer, lambda h: format_answer(1 - h)], "minus sign in its exponent"),
        ("points", [lambda loss: format_answer(loss / math.log(10))], "Use the natural logarithm"),
        ("points", [lambda loss: format_answer(loss * 3)], "does not divide by 3"),
        ("logits", [format_answer, lambda gradient: format_answer(-gradient)], "wrong way round"),
        ("delta", [format_answer, lambda delta: format_answer(-delta)], "wrong sign"),
    ],
)
def test_a_mistake_is_explained_worked_and_followed_by_another(
    run_practice, topic, replies, expected_sentence
):
    output = run_practice(*replies, options=["--topic", topic])
    assert parse_verdicts(output).count("Wrong") == 1
    assert expected_sentence in output.partition("Forward pass")[0]
    assert len({title for title, _ in parse_questions(output)}) == 1
    assert parse_questions(output)[0] != parse_questions(output)[1]
    assert "In all: 3 of 4 right." in output
    assert output.endswith(f"add --topic {topic}\n")


def test_the_mistakes_in_a_count_and_in_a_sum_of_paths(run_practice):
    [(_, text)] = parse_questions(run_practice("q", options=["--topic", "counts"]))
    a, b, c = map(int, re.findall(r"\d+", text))
    assert f"leaves out biases = {b + c}" in run_practice(
        str(a * b + b * c), options=["--topic", "counts"]
    )
    assert "inputs a bias" in run_practice(
        lambda count: str(count + a), options=["--topic", "counts"]
    )

    [(_, text)] = parse_questions(run_practice("q", options=["--topic", "paths"]))
    _, a, b, z = map(int, re.findall(r"-?\d+", text))
    sentence = f"That is only the path through s. z also reaches L directly, which adds {b}."
    assert sentence in run_practice(str(2 * a * z), options=["--topic", "paths"])


@pytest.mark.slow
def test_the_numbers_tell_every_mistake_from_the_others(monkeypatch):
    monkeypatch.syspath_prepend(SCRIPT_PATH.parent)
    from practice_topics import TOPICS, generate_questions

    for topic in TOPICS:
        for seed in range(10):
            for part in next(generate_questions(topic, seed)).parts:
                distractors = [mistake.answer for mistake in part.step.slips]
                distractors += [answer for answer, _ in part.extra_mistakes]
                texts = {format_answer(answer + 0) for answer in [part.step.answer, *distractors]}
                assert distractors and len(texts) == len(distractors) + 1, (topic, seed)


def test_it_prints_a_summary_every_five_questions(run_practice):
    output = run_practice(
        format_answer, format_answer, "1000", format_answer, format_answer, "s", format_answer
    )
    assert (
        "Questions 1 to 5: 3 of 5 right.\nStrong: parameter counts, the sigmoid's slope.\n"
        "To practise: a forward pass, the sigmoid.\n"
    ) in output
    assert "Questions 6 to 10: 5 of 5 right.\nStrong: softmax, " in output
    assert "In all: 13 of 15 right." in output


def test_a_rough_answer_is_asked_for_again_at_no_cost(run_practice):
    output = run_practice(lambda loss: f"{loss:.0e}", options=["--topic", "points"])
    assert output.count("too rough") == 1
    assert "In all: 3 of 3 right." in output


def test_unreadable_input_is_asked_again_and_not_marked(run_practice):
    output = run_practice(
        "", "twelve", "1/0", "1,500", lambda answer: f" {2 * answer:g}/2 ", "1 2 3"
    )
    assert output.count("Or type s to skip") == 5
    assert set(parse_verdicts(output)) == {"Right"}


@pytest.mark.parametrize("ending", ["q", " Q ", EOFError(), KeyboardInterrupt()], ids=repr)
def test_it_ends_cleanly_with_the_score_so_far(run_practice, ending):
    assert run_practice(format_answer, ending).endswith(
        "In all: 1 of 1 right.\nStrong: parameter counts.\n"
    )


def test_the_printed_seed_repeats_a_paper(run_practice):
    output = run_practice(seed=None)
    assert run_practice(seed=int(re.search(r"--seed (\d+)", output)[1])) == output
    assert parse_questions(run_practice(seed=1)) != parse_questions(run_practice(seed=2))


def test_a_mistake_leaves_the_rest_of_the_paper_as_it_was(run_practice):
    assert parse_questions(run_practice("0"))[2:] == parse_questions(run_practice())[1:]


def test_a_sheet_sets_the_same_paper_and_only_its_key_has_the_answers(run_practice, tmp_path):
    run_practice(options=["--topic", "points", "--sheet", str(tmp_path / "paper.md")])
    sheet, key = ((tmp_path / name).read_text("utf-8") for name in ("paper.md", "paper-key.md"))
    questions = parse_questions(run_practice(options=["--topic", "points"]))
    assert len(questions) == sheet.count("What is the mean") == 3
    for question in questions:
        answer = f"{solve_question(*question)[0]:.4g}"
        assert answer in key and answer not in sheet


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_a_whole_paper_and_its_key_compile(run_practice, tmp_path):
    run_practice(options=["--sheet", str(tmp_path / "paper.tex")])
    for name in ("paper.tex", "paper-key.tex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("options", "expected_hint"),
    [(["--topic", "nope"], "softmax"), (["--sheet", "paper.doc"], ".tex")],
)
def test_a_bad_option_names_the_good_ones(run_practice, capsys, options, expected_hint):
    with pytest.raises(SystemExit):
        run_practice(options=options)
    assert expected_hint in capsys.readouterr().err


def test_it_runs_from_any_directory_on_a_cp1252_console(tmp_path):
    result = subprocess.run(
        [sys.executable, SCRIPT_PATH, "--seed", "0"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONIOENCODING": "cp1252"},
        input="s\n" * 24,  # the input ends in the last question
        capture_output=True,
        encoding="cp1252",
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert parse_verdicts(result.stdout) == ["Skipped"] * 24
    assert "dL/dw1 = dL/dh * dh/dw1" in result.stdout
    assert "\\" not in result.stdout


def test_a_topic_ends_however_many_answers_are_wrong(run_practice):
    output = run_practice(*["7"] * 20, options=["--topic", "counts"])
    assert parse_verdicts(output) == ["Wrong"] * 5
