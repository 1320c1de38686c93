"""The latest release, taken from this clone's history, to time beside the present code."""

import importlib
import io
import subprocess
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

COMMIT = "6d217f0"
PACKAGES = ("autograd", "nn")
_SOURCE_DIRECTORY = TemporaryDirectory()


def import_released():
    """Return its `autograd` and `nn`. Afterwards, `import autograd` gives the present one again."""
    command = ["git", "archive", COMMIT, *PACKAGES]
    archive = subprocess.check_output(command, cwd=Path(__file__).parents[1])
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extractall(_SOURCE_DIRECTORY.name)
    importlib.import_module("autograd.lessons")  # before the release can take that name
    present_modules = _unload_packages()
    sys.path.insert(0, _SOURCE_DIRECTORY.name)
    try:
        autograd, nn = map(importlib.import_module, PACKAGES)
        # It loads these on first use, which would be too late.
        vars(autograd).update({name: getattr(autograd, name) for name in autograd.__all__})
        return autograd, nn
    finally:
        sys.path.remove(_SOURCE_DIRECTORY.name)
        sys.modules.update(present_modules)  # The release keeps the module names that only it has.


def _unload_packages():
    names = [name for name in sys.modules if name.partition(".")[0] in PACKAGES]
    return {name: sys.modules.pop(name) for name in names}
