import gzip
import pickle

import numpy as np
import pytest
from gensim.models import FastText, KeyedVectors
from gensim.models.fasttext import save_facebook_model

import kanlp
from kanlp.words import pretrained

WORDS = "the , dog dogs eat swim fly Bear bear water bird climb river green Paris otter sing".split()  # noqa: SIM905


@pytest.fixture
def keyed():
    keyed = KeyedVectors(8)
    keyed.add_vectors(WORDS, np.random.default_rng(0).normal(size=(len(WORDS), 8)))
    return keyed


@pytest.fixture
def glove(keyed, tmp_path):
    keyed.save_word2vec_format(str(tmp_path / "glove.txt"), write_header=False)
    return tmp_path / "glove.txt"


def vectors_of(file, corpus=None, **settings):
    return kanlp.build_profiles(corpus, vectors=file, **settings).vectors


@pytest.mark.parametrize("packing", ["", ".gz", ".xz"])
@pytest.mark.parametrize("form", [{}, {"binary": True}, {"write_header": False}])
def test_each_format_gives_the_files_own_vectors(keyed, tmp_path, form, packing):
    keyed.save_word2vec_format(str(file := tmp_path / f"vectors{packing}"), **form)
    vectors = vectors_of(file)
    for word, key in {"dogs": "dog", "bear": "bear", "paris": "Paris", "sing": "sing"}.items():
        assert vectors.inputs[vectors.row(word)] == pytest.approx(keyed[key])


def test_without_a_corpus_a_word_has_each_of_its_classes(glove):
    vectors = vectors_of(glove)
    for word in ("fly", "bear"):
        assert [vectors.kind(vectors.row(word, kind)) for kind in ("noun", "verb")] == ["noun", "verb"]
    assert vectors.find("river/verb") is None and vectors.kind(vectors.row("paris")) == "name"
    assert {"dogs", ","}.isdisjoint(vectors.lemmas) and (np.diff(vectors.counts) <= 0).all()


def test_without_a_corpus_only_the_commonest_are_taken(glove, monkeypatch, caplog):
    monkeypatch.setattr(pretrained, "COMMONEST", 13)
    lemmas = vectors_of(glove).lemmas
    assert "river" in lemmas and "otter" not in lemmas and "first 13 entries" in caplog.text


def test_a_corpus_gives_the_words_and_their_counts(glove, caplog):
    corpus = ["The dogs swim. The dogs eat. They sing to the otter and the walrus."]
    vectors = vectors_of(glove, corpus)
    assert vectors.counts[vectors.row("dog")] == 2 and vectors.find("river") is None
    assert vectors.find("walrus") is None and "'walrus'" in caplog.text
    assert "--min-count 1" in vectors_of(glove, [*corpus * 2, "The river."], min_count=2).why_unknown("river")
    with pytest.raises(kanlp.KanlpError, match="no vector for any word of the corpus"):
        vectors_of(glove, ["Walruses snore."])


@pytest.mark.parametrize("name", ["fast.bin", "fast.bin.gz"])
def test_fasttext_spells_out_words_that_it_never_met(tmp_path, name):
    model = FastText([WORDS], vector_size=8, min_count=1, bucket=100, workers=1)
    save_facebook_model(model, str(tmp_path / "fast.bin"))
    (tmp_path / "fast.bin.gz").write_bytes(gzip.compress((tmp_path / "fast.bin").read_bytes()))
    vectors = vectors_of(tmp_path / name, ["They swim to the otter. They eat the walrus."])
    assert vectors.inputs[vectors.row("walrus")] == pytest.approx(model.wv["walrus"], abs=1e-6)


def test_a_key_with_spaces_is_passed_over(glove):
    before = vectors_of(glove).lemmas
    glove.write_text(glove.read_text() + ". . ." + " 0.5" * 8 + "\n")
    assert vectors_of(glove).lemmas == before


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("w.kv", b"anything", "pickles"),
        ("w.model.gz", gzip.compress(b"anything", mtime=0), "pickles"),
        ("w.bin", pickle.dumps([1]), "pickles"),
        ("w.txt", b"Just some prose.\n", "not a word2vec"),
        ("w.txt", b"", "not a word2vec"),
        ("w.zip", b"PK\3\4", "Unpack"),
        ("w.txt", b"3 2\ndog 1 2\ncat 2 1\n", "2 of its 3 words"),
        ("w.txt", b"dog 1 2\ncat 2\n", "line 2"),
        ("w.txt", b"dog 1 2\ncat 2 x\n", "cannot be read"),
        ("w.txt", b"dog 1 2\ncat 2 nan\n", "not finite"),
        ("w.bin", b"3 2\ndog \0\0\0", "cannot be read"),
        ("w.txt", None, "no such file"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, name, content, message):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(kanlp.KanlpError, match=f"{name}.*{message}"):
        vectors_of(tmp_path / name)
