import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import kanlp
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def animals():
    return kanlp.build_profiles(ROOT / "corpora" / "animals.txt", size=8, epochs=3)


def texts(labels):
    return tuple(label.get_text() for label in labels)


def test_curves_pass_through_the_profile_with_a_panel_for_each_basis(animals):
    for axes, word in zip(animals.plot(["swim", "otter"]).axes, ["otter", "swim"], strict=True):
        profile = animals.profile(word)
        assert texts(axes.get_xticklabels()) == profile.basis and texts(axes.get_legend().get_texts()) == (word,)
        assert np.interp(range(8), *axes.lines[0].get_data()) == pytest.approx(profile.values, abs=1e-6)


def test_the_matrix_has_the_given_words_or_the_bases(animals):
    axes = animals.plot(["otter", "eagle"], matrix=True).axes[0]
    assert np.allclose(axes.images[0].get_array(), animals.array(["otter", "eagle"], whitened=False))
    axes = animals.plot(["swim", "dig"], matrix=True).axes[0]
    assert (texts(axes.get_xticklabels()), texts(axes.get_yticklabels())) == (("swim", "dig"), animals.basis("verb"))


@pytest.mark.parametrize("matrix", [False, True])
def test_words_are_not_read_as_formulas(animals, tmp_path, matrix):
    vectors = replace(animals.vectors, lemmas=[f"_${lemma}^^$" for lemma in animals.vectors.lemmas])
    odd = kanlp.Profiles(vectors, {kind: space.rows for kind, space in animals.spaces.items()}, animals.about)
    odd.plot("_$otter^^$", tmp_path / "odd.svg", matrix)
    assert "_$otter^^$" in (tmp_path / "odd.svg").read_text()


def test_the_command_needs_no_torch(animals, tmp_path):
    animals.save(tmp_path / "p")
    script = (
        "import sys; from kanlp.commands import main; main(standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    words = ["profiles", "plot", tmp_path / "p", "--matrix", "-o", tmp_path / "m.png"]
    subprocess.run([sys.executable, "-c", script, *words], check=True)
    assert (tmp_path / "m.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("words", "message"), [("-o a.png", "Name some"), ("ottter -o a.png", "'otter'"), ("otter -o a.doc", "format")]
)
def test_mistakes(animals, cli, words, message):
    animals.save("p")
    assert message in cli("profiles", "plot", "p", *words.split(), status=2).stderr
