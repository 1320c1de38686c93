"""Build the playground, a static site that runs stepgrad in the visitor's browser.

It needs npm and pip, to fetch the editor and the WebAssembly builds of Python, Graphviz and NumPy.
"""

import argparse
import html
import io
import json
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

import runtime
from runtime.runner import Program

import autograd
import nn

SOURCE_DIRECTORY = Path(__file__).resolve().parent
EXAMPLES_DIRECTORY = SOURCE_DIRECTORY.parent / "examples"
PIP_REQUIREMENTS = ["numpy==2.6.0", "graphviz==0.21", "tqdm==4.70.2"]
# Wheels must suit the Pyodide of package.json: see "info" in its pyodide-lock.json.
PIP_PLATFORM_OPTIONS = ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"]
PYODIDE_DATA_FILES = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"]


def run_command(*command: str | Path, cwd: Path | None = None) -> None:
    """Run a program quietly. If it fails, exit with its error output."""
    process = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if process.returncode:
        sys.exit(f"{process.stderr}\nThis command failed: {' '.join(map(str, command))}")


def add_scripts(site_directory: Path, build_directory: Path, npm: str) -> None:
    """Add the page's bundled script, the worker, Pyodide and Graphviz."""
    shutil.copy(SOURCE_DIRECTORY / "package.json", build_directory)
    shutil.copytree(SOURCE_DIRECTORY / "scripts", build_directory / "scripts")
    run_command(npm, "install", "--ignore-scripts", cwd=build_directory)
    esbuild = [npm, "exec", "--no", "--", "esbuild", "--bundle", "--minify", "--format=esm"]
    bundle_path = site_directory / "playground.js"
    run_command(*esbuild, "scripts/main.js", f"--outfile={bundle_path}", cwd=build_directory)
    shutil.copy(SOURCE_DIRECTORY / "scripts/worker.js", site_directory)

    modules = build_directory / "node_modules"
    for name in PYODIDE_DATA_FILES:
        shutil.copy(modules / "pyodide" / name, site_directory)
    for name in ("pyodide", "pyodide.asm"):  # Some hosts serve .mjs as a type that will not run.
        shutil.copy(modules / f"pyodide/{name}.mjs", site_directory / f"{name}.js")
    shutil.copy(modules / "@viz-js/viz/dist/viz.js", site_directory)

    # Bundling drops the editor's copyright notices, which its licence requires in a copy.
    notices = [
        f"Package: {path.parent.relative_to(modules).as_posix()}\n\n{path.read_text('utf-8')}"
        for path in sorted(modules.rglob("LICENSE"))
    ]
    (site_directory / "licenses.txt").write_text("\n\n".join(notices), encoding="utf-8")


def add_python_packages(site_directory: Path, build_directory: Path) -> None:
    """Add packages.zip, which holds all that Python imports but the standard library."""
    installed_directory = build_directory / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--target", str(installed_directory)]
    options = ["--no-deps", "--no-compile", "--only-binary=:all:", "--ignore-requires-python"]
    run_command(*pip, *options, *PIP_PLATFORM_OPTIONS, *PIP_REQUIREMENTS)

    archive_directory = build_directory / "packages"
    ignore = shutil.ignore_patterns("tests", "__pycache__", "*.pyi", "*.a", "bin")
    shutil.copytree(installed_directory, archive_directory, ignore=ignore)
    for package in (autograd, nn, runtime):
        shutil.copytree(package.__path__[0], archive_directory / package.__name__, ignore=ignore)
    shutil.make_archive(str(site_directory / "packages"), "zip", archive_directory)


def add_example(site_directory: Path, example_path: Path) -> None:
    """Add an example with its result, which the page shows before Python has loaded."""
    code = example_path.read_text(encoding="utf-8")
    with redirect_stdout(io.StringIO()) as stdout:
        result = Program(code).run()
    if "error" in result:
        sys.exit(f"{example_path} failed:\n{result['error']}")
    example = {"code": code, "output": stdout.getvalue(), "result": result}
    (site_directory / f"{example_path.stem}.json").write_text(json.dumps(example))


def render_example_option(example_path: Path) -> str:
    """Return the example's menu entry. Its title is the first comment, up to a colon."""
    first_line = example_path.read_text(encoding="utf-8").splitlines()[0]
    title = first_line.lstrip("# ").partition(":")[0]
    return f'<option value="example={html.escape(example_path.stem)}">{html.escape(title)}</option>'


def fill_page_template(site_directory: Path, example_paths: list[Path]) -> None:
    """Write the menu of examples and the size of Python's download into index.html."""
    downloads = [site_directory / name for name in [*PYODIDE_DATA_FILES, "packages.zip"]]
    page_path = site_directory / "index.html"
    page = Template(page_path.read_text(encoding="utf-8")).substitute(
        example_options="".join(map(render_example_option, example_paths)),
        download_size=sum(path.stat().st_size for path in downloads),
    )
    page_path.write_text(page, encoding="utf-8")


def build_site(output_directory: Path) -> None:
    """Write the site to `output_directory`, which must be new, empty or an earlier build."""
    is_earlier_build = (output_directory / "playground.js").exists()
    has_other_files = any(output_directory.glob("[!.]*")) and not is_earlier_build
    if output_directory.is_file() or has_other_files:
        sys.exit(f"{output_directory} is a file, or holds other files. Give a new directory.")
    if not (npm := shutil.which("npm")):
        sys.exit("The playground is built with npm, which is not on the PATH. Install Node.js.")

    with TemporaryDirectory() as temporary_name:  # so that a failure leaves no half-built site
        build_directory = Path(temporary_name)
        site_directory = build_directory / "site"
        shutil.copytree(SOURCE_DIRECTORY / "static", site_directory)
        add_scripts(site_directory, build_directory, npm)
        add_python_packages(site_directory, build_directory)
        example_paths = sorted(EXAMPLES_DIRECTORY.glob("*.py"))
        for example_path in example_paths:
            add_example(site_directory, example_path)
        fill_page_template(site_directory, example_paths)
        shutil.copytree(site_directory, output_directory, dirs_exist_ok=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory", type=Path, help="where to write the site")
    output_directory = parser.parse_args().output_directory
    build_site(output_directory)
    print(f"Wrote {output_directory}, which any static host can serve. To try it here, run")
    print(f'  python -m http.server --bind 127.0.0.1 --directory "{output_directory}"')
    print("and open http://127.0.0.1:8000/")


if __name__ == "__main__":
    main()
