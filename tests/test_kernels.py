import os
import subprocess
import sys

import pytest

from kanlp.progress import COMPILING, UNCACHED

LOOPS = """
import numpy as np
from kanlp.kernels import kernel
from kanlp.progress import compiling_notice

@kernel
def squares(count):
    found = np.empty(count, np.int64)
    for i in range(count):
        found[i] = i * i
    return found

with compiling_notice(print, each=True):
    print(squares(4).tolist())
"""


@pytest.fixture
def run(tmp_path):
    """Runs a kernel whose folder can hold no cache. A file in a folder's place stops even a user who may write all."""
    (tmp_path / "loops.py").write_text(LOOPS)
    (tmp_path / "__pycache__").touch()
    variables = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}

    def lines():
        command, home = [sys.executable, tmp_path / "loops.py"], {"HOME": str(tmp_path / "home")}
        return subprocess.check_output(command, env=variables | home, text=True).splitlines()

    return lines


def test_a_read_only_install_caches_in_the_home_folder(run):
    assert run() == [COMPILING, "  compiling __main__", "[0, 1, 4, 9]"]
    assert run() == ["[0, 1, 4, 9]"]


def test_with_no_folder_to_write_it_compiles_and_says_what_would_help(run, tmp_path):
    (tmp_path / "home").touch()
    assert run() == [UNCACHED, "  compiling __main__", "[0, 1, 4, 9]"]
