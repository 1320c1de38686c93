"""The page's grading script gives Python's verdict on every case of the shared table."""

import json
import shutil
import subprocess
from importlib.resources import files

import pytest

from autograd.lessons.grading import export_grading_data
from tests.support.grading_cases import list_grading_cases

pytestmark = pytest.mark.slow

SCRIPT_PATH = files("autograd.lessons.renderers.html") / "scripts" / "grading.js"
GRADE_CASES = """
import { json } from "node:stream/consumers";

const { scriptUrl, rules, cases } = await json(process.stdin);
const { findParseError, gradeAnswer } = await import(scriptUrl);
const marks = cases.map(({ texts, key }) => {
  const message = texts.map((text) => findParseError(text, rules)).find(Boolean);
  return message ? { verdict: "unreadable", message, topic: "" } : gradeAnswer(texts, key, rules);
});
console.log(JSON.stringify(marks));
"""


def grade_in_node(cases):
    request = {
        "scriptUrl": SCRIPT_PATH.as_uri(),
        "rules": export_grading_data(),
        "cases": [{"texts": case.texts, "key": case.key} for case in cases],
    }
    command = ["node", "--input-type=module", "--eval", GRADE_CASES]
    return json.loads(subprocess.check_output(command, input=json.dumps(request).encode()))


def get_expected_mark(case):
    """Python quotes an unreadable text with repr, and the page with quotation marks."""
    message = case.message
    if case.verdict == "unreadable":
        for text in case.texts:
            message = message.replace(repr(text), f"“{text}”")
    return {"verdict": case.verdict, "message": message, "topic": case.topic}


@pytest.mark.skipif(not shutil.which("node"), reason="Node.js is not on the PATH")
def test_script_agrees_with_python_on_every_case():
    cases = list_grading_cases()
    assert {case.verdict for case in cases} == {"right", "too rough", "wrong", "unreadable"}
    for case, mark in zip(cases, grade_in_node(cases), strict=True):
        assert mark == get_expected_mark(case), (case.name, case.texts)
