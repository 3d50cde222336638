import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import kanlp
from kanlp import ProfileTransformer
from tests.conftest import ROOT

CORPUS = ROOT / "corpora" / "animals.txt"


@pytest.fixture(scope="module")
def animals():
    return kanlp.build_profiles(CORPUS, verbs="fly,swim,graze,hunt", nouns="water,grass")


def test_a_text_is_the_mean_of_its_content_words(animals, caplog):
    rows = ProfileTransformer(animals).fit_transform(["The otters and a zebra can swim.", "the qwxz", None])
    expected = [*animals.array(["otter", "zebra"]).mean(axis=0), *animals.array("swim", "verb")[0]]
    assert rows[0] == pytest.approx(expected, abs=1e-5)
    assert not rows[1:].any() and "the qwxz" in caplog.text


def test_a_frame_of_nouns_from_saved_profiles_over_a_new_basis(animals, tmp_path):
    animals.save(tmp_path / "p")
    transformer = ProfileTransformer(tmp_path / "p", "noun", {"verbs": "dig,swim", "order": "given"})
    frame = transformer.set_output(transform="pandas").fit_transform(pd.DataFrame({"name": ["mole", "whale"]}))
    assert frame.idxmax(axis=1).tolist() == list(frame.columns) == ["dig/verb", "swim/verb"]


def test_in_a_pipeline_cloned_and_pickled(animals):
    pipeline = clone(make_pipeline(ProfileTransformer(animals), LogisticRegression()))
    pipeline.fit(["whale", "seal", "cow", "horse"], ["sea", "sea", "land", "land"])
    assert pickle.loads(pickle.dumps(pipeline)).predict(["dolphin", "sheep"]).tolist() == ["sea", "land"]


def test_fit_builds_profiles_from_the_texts():
    texts = CORPUS.read_text(encoding="utf-8").split("\n\n")
    transformer = ProfileTransformer(settings={"size": 4, "epochs": 2})
    rows = transformer.fit_transform(texts)
    assert rows.shape == (len(texts), 8) and np.abs(rows).sum(axis=1).all() and "otter" in transformer.profiles_


def test_mistakes(animals):
    with pytest.raises(NotFittedError):
        ProfileTransformer(animals).transform(["otter"])
    for given in ("otter", [["a", "b"]], [1.5]):
        with pytest.raises(kanlp.KanlpError, match="list of words or texts"):
            ProfileTransformer(animals).fit(given)
    with pytest.raises(kanlp.KanlpError, match="Did you mean 'noun'"):
        ProfileTransformer(animals, "nouns").fit(["otter"])
