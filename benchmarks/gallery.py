"""Render each program of the gallery, and print the size of its text on a slide and on the page.

`python benchmarks/gallery.py OUTPUT_DIRECTORY [NAME ...]` writes a picture, a slide, and
screenshots of the page on a laptop and a phone, with an index.html that shows them all.
"""

import re
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))

from timing import print_header, print_row

from autograd.lessons.renderers.graphviz.styles import FONT_SIZE
from tests.support.browsers import LAPTOP_SIZE, PHONE_SIZE
from tests.support.gallery import GALLERY, explain_example
from tests.support.stepper import measure_steps

SCREEN_SIZES = {"laptop": LAPTOP_SIZE, "phone": PHONE_SIZE}


def render_slide(explanation, step_index, path):
    """Save a slide as a PNG, and return the size of its graph's text."""
    explanation.save(path, step=step_index)
    svg_path = path.with_suffix(".svg")
    explanation.save(svg_path, step=step_index)
    zoom = float(re.search(r"scale\(([\d.]+)", svg_path.read_text(encoding="utf-8"))[1])
    return f"{FONT_SIZE * zoom:.1f} pt"


def render_page(browser, page_path, screen, step_index):
    """Save a screenshot of one step, and return the least size of the graph's text in any step."""
    width, height = SCREEN_SIZES[screen]
    page = browser.new_page(viewport={"width": width, "height": height})
    page.goto(page_path.resolve().as_uri())
    page.wait_for_selector("h1:has-text('steps')")
    steps = measure_steps(page)
    page.locator("#slider").fill(str(step_index + 1))
    page.screenshot(path=page_path.with_name(f"{page_path.stem}-{screen}.png"))
    page.close()
    text_size = min(step["graph_text_size"] for step in steps)
    is_whole = all(step["is_graph_in_view"] for step in steps)
    return f"{text_size:.1f} px, {'whole' if is_whole else 'scrolls'}"


def render_program(browser, name, output_directory):
    """Write every file for the program `name`, and return the cells of its row."""
    explanation = explain_example(name)
    step_index = len(explanation.steps) * 2 // 3  # usually a backward step
    page_path = output_directory / f"{name}.html"
    explanation.save(page_path)
    explanation.save(output_directory / f"{name}-picture.png")
    return [
        render_slide(explanation, step_index, output_directory / f"{name}-slide.png"),
        *(render_page(browser, page_path, screen, step_index) for screen in SCREEN_SIZES),
    ]


def write_index(names, output_directory):
    lines = ["<style>img { max-width: 45%; max-height: 45vh; border: 1px solid }</style>"]
    for name in names:
        lines.append(f'<h2><a href="{name}.html">{name}</a></h2>')
        for kind in "picture", "slide", *SCREEN_SIZES:
            lines.append(f'<img src="{name}-{kind}.png" alt="{kind}">')
    (output_directory / "index.html").write_text("\n".join(lines))


def main(output_directory, *names):
    output_directory = Path(output_directory)
    output_directory.mkdir(parents=True, exist_ok=True)
    names = names or GALLERY
    print_header("Program", "Slide", *map(str.title, SCREEN_SIZES))
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name in names:
            print_row(name, *render_program(browser, name, output_directory))
    write_index(names, output_directory)


if __name__ == "__main__":
    main(*sys.argv[1:] or sys.exit(__doc__))
