"""The playground's editor, stored programs and layout. These tests do not load Python."""

# ruff: noqa: F811
import pytest

from tests.support.browsers import browser, expect  # noqa: F401
from tests.support.playground import (  # noqa: F401
    EXAMPLES,
    SIZES,
    Playground,
    open_context,
    site_directory,
    site_url,
)

pytestmark = pytest.mark.slow

HOMEWORK = "# Homework\nx = 1\n"
# Made by Share in version 0.3.
RELEASED_LINK_FRAGMENT = "code=eJxTVji3XSExL0XhUUcTV0FRZl6JhpmCloK5JhcAhOYIkQ=="
RELEASED_LINK_CODE = "# η and ∂\nprint(6 * 7)\n"


@pytest.fixture(params=SIZES)
def context(request, browser):
    with open_context(browser, SIZES[request.param], loads_python=False) as context:
        yield context


@pytest.fixture
def playground(context, site_url):
    return Playground(context, site_url)


def test_examples_step_before_python_has_loaded(playground):
    playground.expect_code(EXAMPLES["chain"])
    assert playground.page.locator("#menu").bounding_box()["width"] > 180  # or titles are cut
    playground.choose_program("The CS231n circuit")
    playground.expect_code(EXAMPLES["circuit"])
    expect(playground.page.locator("#progress")).to_be_visible()
    playground.show_pane("lesson")
    playground.wait_for_lesson()
    for _ in range(2):
        playground.lesson.locator("#next").click()
    expect(playground.lesson.locator("#graph")).to_contain_text("−12")


def test_tab_enter_backspace_and_undo_work_as_in_a_code_editor(playground):
    keyboard = playground.page.keyboard
    playground.enter_code("if x:")
    keyboard.press("Enter")
    playground.expect_code("if x:\n    ")
    keyboard.press("Tab")
    playground.expect_code("if x:\n        ")
    keyboard.press("Backspace")
    playground.expect_code("if x:\n    ")
    keyboard.type("y")
    keyboard.press("Tab")
    playground.expect_code("if x:\n    y   ")
    keyboard.press("Shift+Tab")
    playground.expect_code("if x:\ny   ")
    expect(playground.page.locator(".tok-keyword")).to_have_text("if")

    for _ in range(10):  # more than were made: undo stops at the opened program
        keyboard.press("Control+z")
    playground.expect_code(EXAMPLES["chain"])

    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(playground.editor).not_to_be_focused()


def test_undo_does_not_reach_into_the_previous_program(playground):
    playground.enter_code(HOMEWORK)
    playground.choose_program("Training XOR")
    playground.expect_code(EXAMPLES["xor"])
    playground.editor.press("Control+z")
    assert playground.get_code() == EXAMPLES["xor"]


def test_an_edit_marks_the_lesson_stale_until_it_is_undone(playground):
    page = playground.page
    playground.focus_editor()
    page.keyboard.type("x")
    playground.show_pane("lesson")
    expect(page.locator("#stale")).to_be_in_viewport()
    expect(page.locator("#display")).to_have_attribute("inert", "")

    playground.show_pane("code")
    if page.is_visible("#undo"):
        page.click("#undo")
    else:
        page.keyboard.press("Control+z")
    playground.show_pane("lesson")
    expect(page.locator("#stale")).to_be_hidden()
    playground.lesson.locator("#next").click()


def test_own_programs_have_menu_entries_and_leave_examples_unchanged(playground):
    playground.enter_code(HOMEWORK)
    playground.click_action("new")
    expect(playground.editor).to_contain_text("Untitled")
    playground.enter_code("import math\ny = 2")
    playground.reload()
    playground.expect_code("import math\ny = 2")
    assert playground.page.locator("#lesson").count() == 0
    assert playground.list_stored_programs() == ["Program 1: Homework", "Program 2: y = 2"]

    playground.page.once("dialog", lambda dialog: dialog.dismiss())
    playground.click_action("delete")
    assert len(playground.list_stored_programs()) == 2
    playground.page.once("dialog", lambda dialog: dialog.accept())
    playground.click_action("delete")
    playground.expect_code(EXAMPLES["chain"])
    assert playground.list_stored_programs() == ["Program 1: Homework"]
    expect(playground.page.locator("#delete")).to_have_attribute("aria-disabled", "true")

    playground.choose_program("Program 1: Homework")
    playground.expect_code(HOMEWORK)


def test_two_tabs_on_one_example_keep_both_edits(context, site_url):
    first, second = Playground(context, site_url), Playground(context, site_url)
    first.enter_code(HOMEWORK)
    second.focus_editor()
    second.page.keyboard.type("x")
    for playground, code in (first, HOMEWORK), (second, EXAMPLES["chain"] + "x"):
        playground.reload()
        playground.expect_code(code)


@pytest.mark.parametrize("first_tab_continues", [False, True])
def test_two_tabs_on_one_program_keep_both_edits(context, playground, first_tab_continues):
    playground.enter_code(HOMEWORK)
    second = Playground(context, playground.page.url)
    homework = HOMEWORK
    if first_tab_continues:
        playground.enter_code(homework := HOMEWORK + "y = 2\n")
    second.enter_code("z")
    expect(playground.page.locator("#stored-programs option")).to_have_count(2)
    for tab, code in (playground, homework), (second, "z"):
        tab.reload()
        tab.expect_code(code)


def test_a_link_has_its_own_entry_and_an_edit_leaves_it_unchanged(context, playground, site_url):
    playground.enter_code(HOMEWORK)
    playground.click_action("share")
    expect(playground.page.locator("#link")).to_be_visible()
    link = playground.page.input_value("#link")

    assert "cut short" in Playground(context, link[:-10]).get_error()
    visitor = Playground(context, link)
    visitor.expect_code(HOMEWORK)
    expect(visitor.page.locator("#status")).to_contain_text("came from a link")
    visitor.enter_code("# Answer")

    visitor = Playground(context, site_url)
    expected = ["Link: Homework", "Program 1: Homework", "Program 2: Answer"]
    assert visitor.list_stored_programs() == expected
    visitor.choose_program("Link: Homework")
    visitor.expect_code(HOMEWORK)


def test_the_url_of_another_browsers_program_advises_share(context, site_url):
    assert "use Share" in Playground(context, f"{site_url}#program=4").get_error()


def test_links_and_edits_from_version_0_3_open(context, site_url):
    link = f"{site_url}#{RELEASED_LINK_FRAGMENT}"
    Playground(context, f"{site_url}#mazur").expect_code(EXAMPLES["mazur"])
    playground = Playground(context, link)
    playground.expect_code(RELEASED_LINK_CODE)

    stored = {"chain": HOMEWORK, "mazur": "m = 1", RELEASED_LINK_FRAGMENT: "k = 1"}
    playground.page.evaluate(
        "(items) => Object.assign(localStorage, items)",
        {f"stepgrad {fragment}": code for fragment, code in stored.items()},
    )
    Playground(context, link).expect_code("k = 1")
    Playground(context, f"{site_url}#mazur").expect_code("m = 1")
    playground = Playground(context, site_url)
    playground.expect_code(HOMEWORK)
    expected = ["Edit of chain: Homework", "Edit of mazur: m = 1", "Link: k = 1"]
    assert playground.list_stored_programs() == expected
    playground.choose_program("The course's chain")
    playground.expect_code(EXAMPLES["chain"])


@pytest.mark.parametrize(
    "script",
    [
        "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }",
        "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException(); } })",
    ],
    ids=["full", "blocked"],
)
def test_a_storage_failure_is_reported_and_the_code_stays_in_the_tab(context, site_url, script):
    context.add_init_script(script)
    playground = Playground(context, site_url)
    playground.enter_code(HOMEWORK)
    expect(playground.page.locator("#storage-failure")).to_be_in_viewport()
    playground.choose_program("Training XOR")
    playground.expect_code(EXAMPLES["xor"])
    playground.choose_program("Program 1: Homework")
    playground.expect_code(HOMEWORK)


@pytest.mark.parametrize("size", [(360, 560), (780, 340)], ids=str)
def test_each_pane_gets_a_small_screen_in_turn(browser, site_url, size):
    width, height = size
    with open_context(browser, size, loads_python=False) as context:
        playground = Playground(context, site_url)
        page = playground.page
        for pane in ("output", "code", "lesson"):
            page.click(f"#show-{pane}")
            expect(page.locator("main > section:visible")).to_have_id(f"{pane}-pane")
            box = page.locator(f"#{pane}-pane").bounding_box()
            assert box["width"] == width and box["height"] > 0.75 * height
            expect(page.locator("#run")).to_be_in_viewport(ratio=1)
            assert page.evaluate("document.documentElement.scrollWidth") == width
        playground.wait_for_lesson()
        expect(playground.lesson.locator("#next")).to_be_in_viewport()
        assert playground.lesson.locator("#stage").bounding_box()["height"] > 150
