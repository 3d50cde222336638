import random
from pathlib import Path

import pytest
from click.testing import CliRunner

import kanlp
from kanlp.commands import main
from tests import worlds

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def graphs():
    folder = ROOT.parent / "shared" / "data" / "graphs"
    if not folder.is_dir():
        pytest.skip("the public graphs are not here")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "programs"


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*words, status=0):
        result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def noisy_facts():
    return worlds.noisy(random.Random(0))


@pytest.fixture(scope="session")
def noisy(noisy_facts):
    """A weighted program with rules, counts, popularity and exceptions."""
    return kanlp.learn(worlds.atoms(**noisy_facts), penalty=0.6)


@pytest.fixture(scope="session")
def mutations(examples):
    return kanlp.learn(examples / "mutations.tsv", "predisposes_to")


@pytest.fixture
def model(mutations, tmp_path):
    """The folder of a small saved model."""
    mutations.save(tmp_path / "model")
    return tmp_path / "model"
