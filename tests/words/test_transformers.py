import sys
from types import SimpleNamespace

import pytest

import kanlp
from kanlp.words import transformers
from kanlp.words.settings import Training

MODEL = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture(scope="module")
def source():
    try:
        transformers._open(MODEL)
    except kanlp.KanlpError as error:
        pytest.skip(str(error))
    return f"sentence-transformers:{MODEL}"


def test_the_built_in_words_have_everyday_animals_and_no_names():
    words = transformers.common_words()
    assert words[0] == "the" and {"otter", "penguin", "zebra", "giraffe"} <= set(words) and "london" not in words


def test_it_needs_no_corpus(source, monkeypatch):
    words = [*transformers.common_words()[:300], "swim", "fly", "sing", "dolphin", "whale", "eagle"]
    monkeypatch.setattr(transformers, "common_words", lambda: words)
    profiles = kanlp.build_profiles(vectors=source, verbs="swim,fly,sing")
    assert [profiles.profile(word).peaks[0] for word in ("dolphin", "eagle")] == ["swim", "fly"]
    noun, verb = (profiles.vectors.inputs[profiles.vectors.row(f"fly/{kind}")] for kind in "nv")
    assert noun != pytest.approx(verb, abs=0.01)


def test_a_corpus_gives_the_words(source):
    profiles = kanlp.build_profiles(["They feed the quokka. They watch the wombat."], vectors=source)
    assert set(profiles.vocabulary()) == {"quokka", "wombat"}


def test_a_folder_that_holds_no_model(source, tmp_path):
    with pytest.raises(kanlp.KanlpError, match="cannot be loaded"):
        kanlp.build_profiles(vectors=f"sentence-transformers:{tmp_path}")


def test_other_languages_need_a_corpus():
    with pytest.raises(kanlp.KanlpError, match="For 'de', give a corpus"):
        transformers.from_model(None, None, SimpleNamespace(language="de"), Training())


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(kanlp.KanlpError, match=r"kanlp\[sentence-transformers\]"):
        kanlp.build_profiles(vectors="sentence-transformers")
