"""Running Python in the playground. Loading it is slow, so the tests of one size share a tab."""

# ruff: noqa: F811
import json

import pytest

from tests.support.browsers import browser, expect, tab  # noqa: F401
from tests.support.playground import (  # noqa: F401
    EXAMPLES,
    SIZES,
    Playground,
    open_context,
    serve_directory,
    site_directory,
    site_url,
)

pytestmark = pytest.mark.slow

SQUARE = "from autograd import Value, draw, explain\nw = Value(7)\nL = w * w\n"
# `fit` shows its progress after one second, on any machine.
SLOW_FIT = """import time
from nn import MLP, fit
def loss(outputs, target):
    deadline = time.monotonic() + 0.05
    while time.monotonic() < deadline:
        pass
    return (outputs - target) ** 2
history = fit(MLP(1, [1], seed=0), [[0], [1]], [0, 1], loss=loss, epochs=60)
"""


@pytest.fixture(scope="module", params=SIZES)
def size(request):
    return SIZES[request.param]


@pytest.fixture(scope="module")
def shared_playground(browser, site_url, size):
    with open_context(browser, size) as context:
        yield Playground(context, site_url)


@pytest.fixture
def playground(shared_playground, request):
    """The shared tab. A failed test may leave a dialog open, so the tab is reloaded after one."""
    failure_count = request.session.testsfailed
    yield shared_playground
    if request.session.testsfailed > failure_count:
        shared_playground.reload()


def is_scrolled_to_end(element):
    return element.evaluate("(e) => e.scrollHeight - e.scrollTop - e.clientHeight < 2")


def test_a_student_changes_a_weight_steps_and_answers(playground):
    lesson = playground.lesson
    playground.enter_code(EXAMPLES["chain"].replace("w1 = Value(0.5)", "w1 = Value(2.25)"))
    playground.page.keyboard.press("Control+Enter")
    expect(playground.page.locator("#status")).to_have_text("Done.")
    expect(playground.page.locator("#stale")).to_be_hidden()
    playground.wait_for_lesson()
    for _ in range(2):
        lesson.locator("#next").click()
    expect(lesson.locator("#graph")).to_contain_text("6.75")

    playground.run()
    playground.wait_for_lesson()
    lesson.locator("#quiz").click()
    if not lesson.locator("#answer").is_visible():
        lesson.locator("#next").click()
    lesson.locator("#answer").fill("2.25")
    lesson.locator("#answer").press("Enter")
    expect(lesson.locator("#verdict")).to_contain_text("Right")
    assert lesson.locator("body").evaluate("origin") == "null"  # it is sandboxed


def test_every_example_runs(playground):
    for name, code in EXAMPLES.items():
        playground.run(code)
        assert playground.get_error() == "", name
        playground.wait_for_lesson()


def test_a_lesson_shows_when_other_statements_follow_it(playground):
    playground.run(f"{SQUARE}if True:\n    explain(L)\nprint('<b>')\nw.data")
    assert playground.get_output() == "<b>\n7.0\n"
    expect(playground.page.locator("#lesson")).to_be_visible()
    playground.wait_for_lesson()


def test_a_wide_picture_is_legible_and_can_be_fitted(playground):
    playground.run(EXAMPLES["mazur"] + "from autograd import draw\ndraw(L)")
    picture = playground.page.locator("#picture")
    expect(picture).to_be_visible()
    playground.page.wait_for_function("picture.width >= 0.54 * picture.naturalWidth")
    playground.page.click("#display")
    expect(picture).to_be_in_viewport(ratio=0.99)


def test_written_files_and_the_screen_can_be_downloaded(playground):
    page = playground.page
    code = f"""{SQUARE}from nn import MLP
draw(L, "net.svg")
explain(L).save("net.html")
MLP(2, [1], seed=0).save("net.json")
file = open("notes.txt", "w")
file.write("η")
explain(L)
print("saved")"""
    playground.run(code)
    playground.show_pane("output")
    files = dict(map(playground.download_file, page.locator("#written-files a").all()))
    assert list(files) == ["net.html", "net.json", "net.svg", "notes.txt"]
    assert "49" in files["net.svg"] and json.loads(files["net.json"]) and files["notes.txt"] == "η"

    playground.click_action("download")
    downloads = dict(map(playground.download_file, page.locator("#downloads a").all()))
    page.keyboard.press("Escape")
    on_screen = {"program.py": code, "lesson.html": files["net.html"], "output.txt": "saved\n"}
    assert downloads == on_screen | files

    playground.run(f"{SQUARE}print(open('notes.txt').read())\ndraw(L)")
    assert playground.get_output() == "η\n"
    playground.click_action("download")
    downloads = dict(map(playground.download_file, page.locator("#downloads a").all()))
    page.keyboard.press("Escape")
    assert list(downloads) == ["program.py", "picture.svg", "output.txt"]
    assert downloads["picture.svg"] == files["net.svg"]


def test_a_slow_fit_shows_one_line_that_updates(playground):
    output = playground.page.locator("#output")
    playground.enter_code(SLOW_FIT)
    playground.page.click("#run")
    expect(output).to_contain_text("%|")
    expect(playground.page.locator("#run")).to_be_enabled()
    text = playground.get_output()
    assert playground.get_error() == ""
    assert text.count("%|") == 1 and "100%|" in text
    assert "tqdm" not in text.lower() and ".py" not in text


def test_the_end_of_long_output_is_kept_and_in_view(playground):
    output = playground.page.locator("#output")
    playground.run("for i in range(3000):\n    print(i, 'x' * 100)")
    lines = playground.get_output().splitlines()
    assert "Earlier output" in lines[0]
    assert lines[1:] == [f"{i} {'x' * 100}" for i in range(3001 - len(lines), 3000)]
    expect(output).to_be_in_viewport(ratio=0.99)
    assert is_scrolled_to_end(output)
    assert output.evaluate("(e) => e.scrollWidth > e.clientWidth")  # so a table does not wrap


def test_an_error_names_and_highlights_its_line(playground):
    page = playground.page
    playground.run("from autograd import Value\nprint('so far')\nL = Value(-1).log()\nL")
    error = playground.get_error()
    assert "Line 3" in error and "UndefinedError" in error and ".py" not in error
    assert playground.get_output() == "so far\n"
    expect(page.locator("#error")).to_be_in_viewport()
    page.click("#go-to-error")
    expect(page.locator(".error-line")).to_have_text("L = Value(-1).log()")
    page.keyboard.type("#")
    expect(playground.editor).to_contain_text("log()#")
    expect(page.locator(".error-line")).to_have_count(0)

    playground.run("x = 1\ny = (")
    assert "SyntaxError" in playground.get_error()
    expect(page.locator(".error-line")).to_have_text("y = (")


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("draw(L, 'a.png')", "ValueError: The playground makes no png files."),
        ("explain(L).save('a.pdf', step='all')", "ValueError: The playground makes no pdf files."),
        (
            "from nn import MLP, fit\nfit(MLP(1, [2]), [[0], [1]], [0, 1], epochs=1).plot()",
            "ValueError: The playground makes no plots.",
        ),
        ("import torch", "No module named 'torch'. The playground has autograd, nn, numpy"),
        ("explain(L).play(quiz=True)", "press Quiz"),
    ],
    ids=["png", "deck", "plot", "package", "input"],
)
def test_an_unavailable_feature_is_explained(playground, statement, expected):
    playground.run(SQUARE + statement)
    assert expected in playground.get_error()


def test_each_run_starts_with_no_variables_and_the_standard_streams(playground):
    playground.run("import io, sys\nsys.stdout = io.StringIO()\nx = 1\nexit()")
    playground.run("print('shown')\nx")
    assert "NameError" in playground.get_error() and playground.get_output() == "shown\n"


def test_a_program_cannot_request_another_host(playground, tmp_path):
    with serve_directory(tmp_path) as (url, requested_paths):
        request = f"r = js.XMLHttpRequest.new()\nr.open('GET', '{url}', False)\nr.send()"
        playground.run(f"import js\n{request}")
        assert "NetworkError" in playground.get_error() and requested_paths == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("L = sum(Value(1) for _ in range(3000))\nprint(L.data)", "3000.0\n"),
        ("for _ in range(1000):\n    w = w - 0.1 * (w - 3)\nprint(round(w.data))", "3\n"),
        (
            "def add(n):\n    return sum(w for _ in range(n))\n"
            "for _ in range(2):\n    L = add(20_000)\nprint(L.data)",
            "140000.0\n",
        ),
    ],
    ids=["sum", "updates", "freed_during_the_run"],
)
def test_a_deep_graph_is_freed_without_a_restart(playground, code, expected):
    playground.run(f"import sys\nsys.marker = 'same process'\n{SQUARE}{code}")
    assert (playground.get_output(), playground.get_error()) == (expected, "")
    playground.run("import sys\nprint(sys.marker)")
    assert playground.get_output() == "same process\n"


def test_output_survives_a_crash_and_the_next_run_works(playground):
    nested_list = "x = []\nfor _ in range(100_000):\n    x = [x]\nprint('built')\n"
    playground.run(nested_list)  # Python crashes after the run
    expect(playground.page.locator("#loading")).not_to_have_attribute("hidden", "")
    assert (playground.get_output(), playground.get_error()) == ("built\n", "")

    playground.run(nested_list + "del x")  # and then during the run
    assert playground.get_output().startswith("built\n")
    assert "Python crashed" in playground.get_error() and "1,000 deep" in playground.get_error()
    playground.run("6 * 7")
    assert playground.get_output() == "42\n"


def test_stop_ends_a_loop_that_prints(playground):
    playground.enter_code("while True:\n    print('again')")
    playground.page.click("#run")
    expect(playground.page.locator("#output")).to_contain_text("Earlier output")
    playground.page.click("#stop")
    expect(playground.page.locator("#output")).to_contain_text("again")
    playground.run("6 * 7")
    assert playground.get_output() == "42\n"


def test_a_failed_download_is_reported_and_can_be_retried(browser, site_url, size):
    failures = {
        "worker.js": lambda route: route.abort(),
        "pyodide.asm.wasm": lambda route: route.abort(),
        "python_stdlib.zip": lambda route: route.fulfill(status=503),
        "*.wasm": lambda route: route.fulfill(body="Sign in to the network"),
    }
    with open_context(browser, size, loads_python=False) as context:
        playground = Playground(context, site_url)
        page = playground.page
        for pattern, handler in failures.items():
            context.unroute_all()
            context.route(f"**/{pattern}", handler)
            playground.reload()
            expect(page.locator("#start-failure")).to_contain_text("Python did not load")
            expect(page.locator("#retry")).to_be_in_viewport()
        playground.run("6 * 7")  # Run tries again too
        expect(page.locator("#retry")).to_be_visible()

        context.unroute_all()
        page.click("#retry")
        expect(page.locator("#start-failure")).to_be_hidden()
        playground.run()
        assert playground.get_output() == "42\n"


def test_a_shared_link_runs_only_on_run_and_requests_no_other_host(browser, playground, site_url):
    playground.enter_code(f"print('η ran')\n{EXAMPLES['circuit']}")
    playground.click_action("share")
    expect(playground.page.locator("#link")).to_be_visible()
    link = playground.page.input_value("#link")
    playground.page.keyboard.press("Escape")

    with browser.new_context(viewport=playground.page.viewport_size) as context:
        urls = []
        context.on("request", lambda request: urls.append(request.url))
        visitor = Playground(context, link)
        expect(visitor.page.locator("#loading")).to_be_hidden()
        assert visitor.get_output() == "" and visitor.page.is_enabled("#run")
        visitor.run()
        assert visitor.get_output() == "η ran\n"
        visitor.wait_for_lesson()
    assert f"{site_url}packages.zip" in urls
    assert [url for url in urls if not url.startswith((site_url, "blob:"))] == []


@pytest.mark.parametrize("tab", ["firefox", "webkit"], indirect=True)
def test_the_first_run_in_other_browsers(tab, site_url):
    tab.navigate(site_url)
    tab.wait_for("document.querySelector('#lesson') !== null")
    tab.click(".cm-line", "explain(L")
    tab.press_keys("Control+End", "L", "Control+Enter")
    tab.wait_for("/Done|error|Retry/.test(document.querySelector('#status').textContent)")
    assert tab.get_text("#status") == "Done.", tab.get_texts("#error, #start-failure")
    assert "0.125" in tab.get_text("#output")
    assert tab.evaluate("document.querySelector('#lesson').srcdoc.includes('<svg')")
