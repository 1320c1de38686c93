"""The playground's build script."""

import json

import pytest

from tests.support.playground import DEMOS_DIRECTORY, run_build, site_directory  # noqa: F401

MAX_SITE_BYTES = 21_000_000


def test_build_reports_that_npm_is_missing(tmp_path):
    process = run_build(tmp_path / "site", PATH=str(tmp_path))
    assert process.returncode == 1 and "npm, which is not on the PATH" in process.stderr
    assert not (tmp_path / "site").exists()


def test_build_refuses_a_directory_of_other_files(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "holds other files" in run_build(tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.slow
def test_site_is_under_21_megabytes(site_directory):  # noqa: F811
    assert sum(path.stat().st_size for path in site_directory.iterdir()) < MAX_SITE_BYTES


@pytest.mark.slow
def test_editor_packages_are_pinned_and_credited(site_directory):  # noqa: F811
    manifest = json.loads((DEMOS_DIRECTORY / "playground" / "package.json").read_text())
    versions = manifest["dependencies"]
    assert all(version.replace(".", "").isdigit() for version in versions.values())
    lines = (site_directory / "licenses.txt").read_text(encoding="utf-8").splitlines()
    credited = {line.removeprefix("Package: ") for line in lines if line.startswith("Package: ")}
    assert "@codemirror/view" in credited
    assert credited <= versions.keys()
