import json
import os
import random
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
import torch

import kanlp
from kanlp import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.qa.masks.windows import EDGE, UNKNOWN, around, tagger_of, windows_of
from kanlp.words.tokens import Tokens

HABITS = [("eagle", "soars", "mountain"), ("salmon", "swims", "river"), ("rabbit", "eats", "meadow")]
TEXT = "the eagle [MASK] near the mountain"


@pytest.fixture(scope="module")
def sentences():
    """Only word order tells the animal from the place."""
    return [f"The {a} {b} near the {c}." for a, b, c in random.Random(0).choices(HABITS, k=400)]


@pytest.fixture(scope="module")
def filler(sentences):
    """Its vectors are random: in so plain a text, word2vec gives the words of a sentence the same one."""
    built = kanlp.build_profiles(sentences)
    inputs = np.random.default_rng(0).standard_normal(built.vectors.inputs.shape, dtype=np.float32)
    bases = dict.fromkeys(["noun", "verb"], np.arange(len(inputs)))
    profiles = kanlp.Profiles(replace(built.vectors, inputs=inputs, outputs=None), bases, built.about)
    return kanlp.train_masks(sentences, profiles, jobs=1)


@pytest.fixture
def saved(filler, tmp_path):
    filler.save(tmp_path / "filler")
    return tmp_path / "filler"


@pytest.mark.parametrize(("animal", "verb", "place"), HABITS)
def test_hidden_words_are_restored(filler, animal, verb, place):
    texts = [f"The [MASK] {verb} near", f"The {animal} [mask]s near the {place}", f"{verb} near the [MASK]."]
    assert [own.answers[0].text for own in filler.fill_all(texts)] == [animal, verb[:-1], place]


def test_shares_are_the_mean_gain_over_all_orders(filler):
    rows = [EDGE, *map(filler.profiles.vectors.row, ["the", "eagle", "near", "the", "mountain"])]
    network, gains, orders = filler.network, np.zeros((6, 9)), list(permutations(range(1, 6)))
    for order in orders:
        contexts = [[row if i in (0, *order[:n]) else UNKNOWN for i, row in enumerate(rows)] for n in range(6)]
        scores = network(torch.tensor(contexts))
        gains[list(order)] += (scores - (scores @ network.frequencies)[:, None]).diff(dim=0).numpy() / len(orders)
    lemmas = [filler.profiles.vectors.lemmas[row] for row in network.candidates]
    answers = filler.fill(TEXT, top=0).answers
    assert len(answers) == 9
    for answer in answers:
        place = lemmas.index(answer.text)
        assert [own.offset for own in answer.shares] == [-2, -1, 1, 2, 3]
        assert [own.share for own in answer.shares] == pytest.approx(gains[1:, place], abs=1e-3)
        assert answer.probability == pytest.approx(scores[-1].softmax(0)[place].item(), abs=1e-4)
        assert answer.score == pytest.approx(answer.prior + gains[:, place].sum(), abs=1e-3)


def test_a_window_stops_at_its_sentence():
    found = around(np.array([1, 2, 0, 3, 4, 5, 0, 6], dtype=np.int32), np.array([0, 4, 7]))
    assert found.tolist() == [[0, 0, 0, 2, 0, 0], [0, 0, 3, 5, 0, 0], [0] * 6]


def test_a_long_text_is_sampled(filler, sentences, tmp_path, monkeypatch):
    monkeypatch.setattr("kanlp.qa.masks.windows.MOST", 300)
    tokens = Tokens.of(sentences, tagger_of(filler.profiles), tmp_path)
    assert filler.summary.masks == 1200
    assert 240 < len(windows_of(tokens, filler.profiles.vectors, np.random.default_rng(0)).hidden) < 360


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("the eagle soars", r"no [MASK]"),
        ("the [MASK] [MASK]", "2 masks"),
        ("zorp [MASK] blick", "has a profile: "),
        ("The eagle soars. [MASK].", "no other word"),
    ],
)
def test_what_cannot_be_filled_is_declined(filler, text, cause):
    filling = filler.fill(text)
    assert cause in filling.declined and not filling.answers


def test_an_unknown_word_is_named(filler):
    assert str(filler.fill("the zorp [MASK] near the river")).endswith("no profile: zorp")


def test_a_loaded_model_and_a_retrained_one_are_the_same(filler, saved, sentences):
    again = kanlp.train_masks(sentences, filler.profiles, jobs=1)
    assert kanlp.load(saved).fill(TEXT) == filler.fill(TEXT) == again.fill(TEXT)


def test_a_damaged_model_is_refused(saved):
    arrays = load_arrays(saved / "network.safetensors")
    save_arrays(saved / "network.safetensors", arrays | {"candidates": arrays["candidates"] + 1000})
    with pytest.raises(KanlpError, match="damaged"):
        kanlp.load(saved)


def test_texts_that_can_be_read_only_once_serve_profiles_and_network(sentences):
    model = kanlp.train_masks(iter(sentences))
    assert (model.profiles.about["tokens"], model.summary.masks) == (2400, 1200)


def test_too_little_text_is_refused(filler, sentences):
    with pytest.raises(KanlpError, match="has 6 nouns and verbs"):
        kanlp.train_masks(sentences[:2], filler.profiles)


def test_the_commands_train_fill_and_draw(cli, sentences, tmp_path):
    (tmp_path / "corpus.txt").write_text("\n".join(sentences))
    (tmp_path / "texts.txt").write_text("no mask\n")
    assert "9 nouns and verbs" in cli("qa", "train", "--corpus", "corpus.txt", "-o", "m").stdout
    printed = cli("qa", "fill", "m", TEXT, "--file", "texts.txt", "--top", 2, "--json").stdout
    filled, declined = map(json.loads, printed.splitlines())
    assert (filled["question"], filled["declined"], len(filled["answers"])) == (TEXT, None, 2)
    assert declined["declined"] and declined["answers"] == []
    assert "soar" in cli("qa", "fill", "m", TEXT, "--plot", "m.svg").stdout
    assert all(f"<!-- {word} -->" in (tmp_path / "m.svg").read_text() for word in ("eagle", "[MASK]", "soar"))
    assert "draws one text" in cli("qa", "fill", "m", TEXT, TEXT, "--plot", "m.svg", status=2).stderr


@pytest.mark.parametrize(
    ("more", "message"),
    [(["--questions", "q"], "two models"), (["b"], "put --corpus"), (["--update"], "is for"), (["--header"], "only")],
)
def test_what_does_not_go_with_a_corpus_is_refused(cli, more, message):
    assert message in cli("qa", "train", "--corpus", "a", *more, "-o", "m", status=2).stderr


def test_a_model_cannot_name_a_folder_as_its_tagger(filler, sentences, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pipeline").mkdir()
    for folder in ("pipeline", "absent/pipeline"):
        monkeypatch.setitem(filler.profiles.about["training"], "tagger", f"spacy:{folder}")
        filler.save("theirs")
        with pytest.raises(KanlpError, match="a model may not open one"):
            kanlp.load("theirs").fill(TEXT)


def test_a_pipe_cannot_serve_both_profiles_and_network(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(KanlpError, match="read only once"):
        kanlp.train_masks([tmp_path / "pipe"])
