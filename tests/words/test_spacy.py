import sys

import pytest

import kanlp
from kanlp.words.tagging import END, open_tagger

GERMAN = {"Hunde": "Hund NOUN", "Katzen": "Katze NOUN", "bellen": "bellen VERB", "jagen": "jagen VERB"}
GERMAN |= {"sind": "sein AUX", "klein": "klein ADJ", "Bonn": "Bonn PROPN"}


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    pipeline = pytest.importorskip("spacy").blank("de")
    ruler = pipeline.add_pipe("attribute_ruler")
    for word, reading in GERMAN.items():
        ruler.add([[{"ORTH": word}]], dict(zip(("LEMMA", "POS"), reading.split(), strict=True)))
    pipeline.to_disk(folder := tmp_path_factory.mktemp("german"))
    return f"spacy:{folder}"


def tagged(name, text):
    codes = (tagger := open_tagger(name)).tag(text)
    words = list(tagger.coder)
    return " ".join("|" if code == END else str(words[code]) for code in codes)


def test_lemmas_classes_and_sentences(german):
    assert tagged(german, "Hunde bellen. Katzen sind klein\n\n...\nin Bonn") == (
        "hund/noun bellen/verb | katze/noun sein/other klein/adjective | in/other bonn/name |"
    )


def test_a_line_beyond_spacys_limit_loses_no_word(german):
    assert tagged(german, f"Hunde {'x' * 400} " * 2600).count("hund/noun") == 2600


def test_profiles_in_another_language(german):
    profiles = kanlp.build_profiles(["Hunde bellen. Katzen jagen."] * 600, tagger=german, epochs=1)
    assert set(profiles.basis()) == {"bellen", "jagen"} and profiles.profile("Katzen").word == "katze"


def test_a_model_that_is_missing_or_cannot_tag(tmp_path):
    pytest.importorskip("spacy").blank("de").to_disk(tmp_path)
    for name, message in {
        "": "Name a spaCy",
        "xx_absent": "spacy download xx_absent",
        tmp_path: "no component",
    }.items():
        with pytest.raises(kanlp.KanlpError, match=message):
            open_tagger(f"spacy:{name}")


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(kanlp.KanlpError, match=r"kanlp\[spacy\]"):
        open_tagger("spacy:en_core_web_sm")
