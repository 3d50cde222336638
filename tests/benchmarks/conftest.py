import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

# The benchmarks are scripts, and import each other by their plain names.
sys.path.append(str(ROOT / "benchmarks"))


@pytest.fixture
def prolog(tmp_path):
    """The lines that SWI-Prolog prints for a goal, given the text of a program."""
    if not shutil.which("swipl"):
        pytest.skip("SWI-Prolog is not installed")

    def run(program, goal):
        file = tmp_path / "program.pl"
        file.write_text(":- style_check(-singleton), style_check(-discontiguous).\n" + program, encoding="utf-8")
        done = subprocess.run(["swipl", "-q", "-g", goal, "-t", "halt", file], capture_output=True, timeout=60)
        assert not done.returncode and not done.stderr, done.stderr.decode()
        return done.stdout.decode().splitlines()

    return run
