import csv
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from click.testing import CliRunner
from problog import get_evaluatable
from problog.program import PrologString

from kanlp.commands.profiles import profiles as command
from kanlp.errors import KanlpError
from kanlp.logic.facts import read_facts
from kanlp.words.profiles import Profiles
from kanlp.words.tagging import KINDS, NOUN, VERB
from kanlp.words.vectors import Vectors

NOUNS, VERBS = ["eagle", "sea lion", "o'clock", "café", "mod"], ["fly", "swim", "give up"]


@pytest.fixture
def profiles() -> Profiles:
    kinds = np.array([KINDS.index(NOUN)] * 5 + [KINDS.index(VERB)] * 3, dtype=np.uint8)
    inputs = np.random.default_rng(0).normal(size=(8, 6)).astype(np.float32)
    vectors = Vectors([*NOUNS, *VERBS], kinds, np.full(8, 10), inputs)
    return Profiles(vectors, {VERB: np.arange(5, 8), NOUN: np.arange(3)}, {"tokens": 80, "training": {}})


def test_stock_problog_compares_the_values(profiles: Profiles) -> None:
    program = profiles.facts().problog() + "high(X) :- profile_give_up(X,A), A > 0. query(high(_))."
    answers = get_evaluatable().create_from(PrologString(program)).evaluate()
    assert 0 < sum(answers.values()) == np.count_nonzero(profiles.array()[:, 2] > 0.005) < len(NOUNS)


def test_both_formats_hold_the_whitened_values(profiles: Profiles, tmp_path: Path) -> None:
    profiles.save(tmp_path / "p")
    for name in ("out.pl", "out.csv"):
        assert CliRunner().invoke(command, ["facts", str(tmp_path / "p"), "-o", str(tmp_path / name)]).exit_code == 0
    relations = read_facts(tmp_path / "out.pl").relations
    header, *rows = csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert header == ["word", "profile_fly", "profile_swim", "profile_give_up"]
    assert [row[0] for row in rows] == NOUNS
    assert [unquote(word) for word, _ in relations["profile_fly"]] == NOUNS
    stated = [[float(value) for _, value in relations[name]] for name in header[1:]]
    np.testing.assert_allclose(np.transpose(stated), profiles.array(), atol=0.0051)
    np.testing.assert_array_equal(np.array([row[1:] for row in rows], dtype=float), np.transpose(stated))


def test_words_keep_their_spelling_and_count_once(profiles: Profiles) -> None:
    facts = profiles.facts(["Eagles", "Eagles"])
    assert facts.words == ("Eagles",)
    assert facts.values.tolist() == profiles.facts("eagle").values.tolist()
    with pytest.raises(KanlpError, match="Did you mean 'eagle'"):
        profiles.facts(["eagel"])


def test_two_readings_of_a_word_cannot_share_a_predicate(profiles):
    vectors = replace(profiles.vectors, lemmas=["fly", *NOUNS[1:], *VERBS])
    with pytest.raises(KanlpError, match="share a predicate"):
        Profiles(vectors, {VERB: np.array([0, 5]), NOUN: np.arange(3)}, profiles.about).facts()


def test_the_commands_load_without_numba() -> None:
    code = "import sys, kanlp.commands.profiles, kanlp.words.profiles; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
