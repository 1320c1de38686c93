"""The working, blank sheets and papers as LaTeX and Markdown."""

import re
import shutil
import subprocess

import pytest

from autograd import Value, draw, explain, maximum, save_paper
from nn import MLP, squared_error
from tests.support.programs import PROGRAMS, explain_named_program

needs_latex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex"
)
needs_pandoc = pytest.mark.skipif(not shutil.which("pandoc"), reason="needs pandoc")
each_format = pytest.mark.parametrize("suffix", [".tex", ".md"])
ODD_LABELS = ["50%", "#1", "a~b^c", "`x`", "*", "--", "w₁²", "x′", "größe", "α×β", "a\nb", "\u0302"]


@pytest.fixture
def save_as_text(tmp_path):
    def save(explanation, suffix, **options):
        explanation.save(tmp_path / f"working{suffix}", **options)
        return (tmp_path / f"working{suffix}").read_text(encoding="utf-8")

    return save


def compile_latex(path):
    """Return the text of the PDF, and assert that all of it is on the page."""
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", path.name]
    process = subprocess.run(command, cwd=path.parent, capture_output=True)
    log = path.with_suffix(".log").read_text(errors="replace")
    assert re.findall(r"^(?:!|Overfull|Missing character).*\n.*", log, re.MULTILINE) == []
    assert process.returncode == 0
    return subprocess.check_output(["pdftotext", "-raw", path.with_suffix(".pdf"), "-"]).decode()


def explain_labelled_weights(labels):
    weights = [Value(1, label=label) for label in labels]
    return explain(sum(weight**2 for weight in weights), weights, 0.1)


@needs_latex
@pytest.mark.parametrize("blank", [False, True])
@pytest.mark.slow
def test_the_gallery_compiles(tmp_path, blank):
    questions = [
        (name, explain_named_program(name)) for name in PROGRAMS if not (blank and name == "digits")
    ]
    save_paper(tmp_path / "all.tex", questions, title="Gallery", blank=blank)
    text = compile_latex(tmp_path / "all.tex")
    assert len(re.findall(r"Question \d+", text)) == len(questions)
    assert ("2.975" in text) != blank


@needs_latex
@pytest.mark.slow
def test_long_and_wide_working_stays_on_the_page(tmp_path):
    w = Value(0.3)
    terms = sum((w * x - 1 / 3) ** 2 for x in range(25))
    nested = (((w.exp() ** 2).exp() / (1 + 1 / w)).sqrt() + abs(w)) ** (w / 2) + maximum(w, 1e-9)
    wide = MLP(10, [3, 6, 1], "tanh", seed=0)
    loss = squared_error(wide([x / 7 for x in range(10)]), 1)
    explanations = [
        explain((terms / 25).exp().log().sqrt(), wrt=[w]),
        explain(nested),
        explain(loss, wide.parameters(), 0.1, digits=12, iterations=2),
        explain((w - 1) ** 2, [w], 0.01, iterations=120),
        explain([w * 2, w * 3]),
        explain_named_program("small_net", 'view="full"'),
    ]
    save_paper(tmp_path / "long.tex", [("", each) for each in explanations])
    assert "after 120 updates" in compile_latex(tmp_path / "long.tex")


@needs_latex
def test_labels_stay_text_in_latex(tmp_path, hard_labels):
    labels = hard_labels + ODD_LABELS
    questions = [(" ".join(labels), explain_labelled_weights(labels))]
    save_paper(tmp_path / "labels.tex", questions, title="100% & $5")
    text = re.sub(r"\s", "", compile_latex(tmp_path / "labels.tex"))
    before, givens = text.partition("Forwardpass")[0].split("Given")
    assert before.startswith("100%&$5")
    for label in labels:
        if label.isascii() and label.isprintable() and label != "'":
            shown = label.replace(" ", "").replace("`", "‘")
            assert shown in before.replace("`", "‘") and shown in givens.replace("`", "‘")
    assert "<U+5B66>" in givens


@needs_latex
def test_the_signs_in_a_question_are_typeset(tmp_path):
    question = "Why is ‘σ′(z)’ ≤ ¼ – “always” — for z ∈ ℝ? √2 ± ⅓ ≠ ∑‖w‖ ÷ 90°"
    save_paper(tmp_path / "signs.tex", [question], blank=True)
    text = compile_latex(tmp_path / "signs.tex")
    assert "U+" not in text and "“always” —" in text


@needs_latex
def test_every_latin_letter_compiles(tmp_path):
    letters = " ".join(map(chr, range(0xA1, 0x250)))
    save_paper(
        tmp_path / "latin.tex",
        [letters, ("", explain_labelled_weights(["größe", "é", "ŷ", "θ̂", "ο̂"]))],
    )
    text = compile_latex(tmp_path / "latin.tex")
    assert "ß" in text and "<U+00E9>" not in text and "<U+00DE>" in text


def test_markdown_has_nothing_in_its_maths_for_github_to_read_first(save_as_text, hard_labels):
    """GitHub applies CommonMark's escapes, emphasis, links and tags within dollar signs."""
    labels = save_as_text(explain_labelled_weights(hard_labels + ODD_LABELS), ".md")
    gallery = "".join(save_as_text(explain_named_program(name), ".md") for name in PROGRAMS)
    for line in (labels + gallery).splitlines():
        assert line.count("$") % 2 == 0
        for math in line.split("$")[1::2]:
            assert math == math.strip()
            math = math.replace(r" \\\ ", " ")  # a row break, which is tested with pandoc
            assert not re.search(r"\\[^a-zA-Z]|[*`<>|~]|\]\(|[^a-zA-Z ]_| _[^ ]", math)
    assert r"\text{x}{\gt}\text{0}" in labels and r"{\backslash}\text{nabla}" in labels


@each_format
def test_the_working_is_typeset(save_as_text, suffix):
    def get_math(name):
        text = (
            save_as_text(explain_named_program(name), suffix)
            .replace(r"\dfrac", r"\frac")
            .replace(r"\\\ ", r"\cr")
        )
        return re.sub(r"\s|\\allowbreak|\$ \$\{\}", "", text)

    assert r"L=\tfrac{1}{2}(\hat{y}-y)^{2}=0.5\times(1.5-1)^{2}=0.125" in get_math("chain")
    assert r"\frac{\partialL}{\partialh}\times\frac{\partialh}{\partialw_{1}}" in get_math("chain")
    assert r"p=\frac{1}{1+\text{exp}(-z)}" in get_math("logistic")
    assert r"\delta^{(2)}h{^{\top}}=\begin{bmatrix}0.7311\cr-0.7311\end{bmatrix}" in get_math(
        "arrays"
    )


@each_format
def test_a_blank_sheet_states_the_givens_and_the_problem(save_as_text, suffix):
    sheet = save_as_text(explain_named_program("chain"), suffix, blank=True)
    assert r"Given $w_{1} = 0.5$, $x = 1$, $w_{2} = 3$, $y = 1$, $\eta = 0.1$" in sheet
    assert r"h = w_{1}\cdot x" in sheet
    assert sheet.count(r"\boxed") == len(explain_named_program("chain").steps)
    assert "1.00000001" in save_as_text(explain(Value(1.00000001) - 1), suffix, blank=True)


@each_format
@pytest.mark.parametrize("view", ["full", "network", "layers"])
def test_below_its_givens_a_blank_sheet_is_the_same_whatever_the_numbers(
    save_as_text, suffix, view
):
    def get_sheet(seed):
        net = MLP(2, [3, 1], "relu", seed=seed)
        L = squared_error(net([1, 2]), 4)
        explanation = explain(L, net.parameters(), 0.01, view=view, iterations=3)
        return save_as_text(explanation, suffix, blank=True).partition(
            "\\begin{itemize}" if suffix == ".tex" else "\n1. "
        )

    sheets = [get_sheet(seed) for seed in range(4)]
    assert len({givens for givens, _, _ in sheets}) == 4
    assert len({rest for _, _, rest in sheets}) == 1


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.html", {"blank": True}, r"a blank sheet to a.html.* \.tex \.md"),
        ("a.txt", {"blank": True}, "a blank sheet"),
        ("a.svg", {"blank": True, "step": 1}, "Leave out step or blank"),
        ("a.tex", {"step": 1}, "one step"),
        ("a.docx", {}, "End the name in"),
        ("a.md", {"blank": True}, "too many"),
    ],
)
def test_a_refusal_leaves_the_file_alone(tmp_path, name, options, message):
    (tmp_path / name).write_text("mine")
    explanation = explain_named_program("digits" if name == "a.md" else "chain")
    with pytest.raises(ValueError, match=message):
        explanation.save(tmp_path / name, **options)
    assert (tmp_path / name).read_text() == "mine"


def test_what_a_paper_and_draw_refuse(tmp_path, chain):
    with pytest.raises(TypeError, match="or a pair"):
        save_paper(tmp_path / "a.tex", [explain(chain.L)])
    with pytest.raises(ValueError, match="at least one"):
        save_paper(tmp_path / "a.tex", [])
    with pytest.raises(ValueError, match=r"one of \.tex \.md"):
        save_paper(tmp_path / "a.pdf", [("", explain(chain.L))])
    with pytest.raises(ValueError, match="a picture"):
        draw(chain.L, tmp_path / "a.tex")
    assert list(tmp_path.iterdir()) == []


@each_format
def test_a_blank_sheet_is_numbered_like_its_key(save_as_text, suffix):
    explanation = explain_named_program("chain", "wrt=[w1, w2], update=[w1, w2], lr=0.1")

    def get_items(blank):
        """Return the left side of each item's equation, by the item's number."""
        text = save_as_text(explanation, suffix, blank=blank)
        text = re.sub(r"\\displaystyle |\\allowbreak ", "", text).replace("$ ${}", " ")
        return dict(re.findall(r"(?m)^(?:\\item\[)?(\d+)\.\]? (.*?) = ", text))

    sheet = get_items(blank=True)
    assert list(sheet) == ["5", "7", "8", "9", "10"]
    assert sheet.items() <= get_items(blank=False).items()


@each_format
def test_a_key_gives_the_answer_to_a_question_in_words(tmp_path, suffix):
    path = tmp_path / f"paper{suffix}"
    questions = [("How many parameters?", "43"), "Why do the paths add up?"]
    save_paper(path, questions)
    key = path.read_text(encoding="utf-8")
    assert "Answer: 43" in key and "boxed" not in key
    save_paper(path, questions, blank=True)
    sheet = path.read_text(encoding="utf-8")
    assert "43" not in sheet and sheet.count("boxed") == 4


@needs_pandoc
@pytest.mark.parametrize("blank", [False, True])
def test_pandoc_typesets_all_the_math_for_word(tmp_path, blank):
    questions = [(name, explain_named_program(name)) for name in ("chain", "arrays", "logistic")]
    save_paper(tmp_path / "notes.md", questions, blank=blank)
    command = ["pandoc", "--fail-if-warnings", "notes.md", "-o", "notes.docx"]
    subprocess.run(command, cwd=tmp_path, check=True)


@needs_pandoc
def test_row_breaks_survive_the_escapes_of_commonmark(save_as_text):
    markdown = save_as_text(explain_named_program("arrays"), ".md")
    command = ["pandoc", "--from=commonmark", "--to=plain", "--wrap=none"]
    unescaped = subprocess.check_output(command, input=markdown, encoding="utf-8")
    assert r"\begin{bmatrix} 1 & 0.5 \\ - 1 & 0 \\ 0.5 & 0.25 \end{bmatrix}" in unescaped
