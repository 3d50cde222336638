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


@pytest.fixture(scope="session")
def clinic_facts():
    """Drugs treat the illnesses whose genes they bind, four times in five."""
    rng = random.Random(0)
    drugs, genes, illnesses = worlds.names("D::", 150), worlds.names("g", 120), worlds.names("i", 40)
    binds, involves = worlds.edges(rng, drugs, genes, 400), worlds.edges(rng, illnesses, genes, 160)
    treats = worlds.thinned(rng, worlds.compose(binds, worlds.inverse(involves)), 0.8)
    return {"binds": binds, "P2293": involves, "treats": treats}


@pytest.fixture(scope="session")
def clinic(clinic_facts):
    """A model of `treats`, with names. Two drugs share theirs."""
    names = {f"D::{n}": f"Remedy {n}" for n in range(150)} | {"D::1": "Twin", "D::2": "Twin", "D::3": "Aspirinol"}
    names |= {"i0": "Crohn's disease", "i1": "=1+1", "i2": "Ménière", "P2293": "involves", "absent": "Nobody"}
    return kanlp.learn(worlds.atoms(**clinic_facts), "treats", names=names)
