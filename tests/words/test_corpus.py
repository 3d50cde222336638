import csv
import gzip
import lzma
import os
import textwrap
import tracemalloc
import unicodedata

import openpyxl
import pytest

import kanlp
from kanlp.files import streams
from kanlp.words import corpus
from kanlp.words.english import English
from kanlp.words.tokens import Tokens

PARAGRAPHS = [
    "The otter swims in the cold river, and the naïve heron doesn\u2019t see it. " * 6 + "Peña\u2019s dog barks.",
    'A brown bear eats fish; the "quiet" wolves watch from the café and wait for the night to come. ' * 5,
] * 12
TEXT = "\n\n".join(PARAGRAPHS)


def words(source, column=None, encoding=None):
    tagger = English()
    codes = [code for block in corpus.blocks_of(source, column, encoding) for code in tagger.tag(block)]
    known = list(tagger.coder)
    return [known[code] for code in codes if code]


@pytest.fixture(scope="module")
def clean():
    return words(PARAGRAPHS)


@pytest.mark.parametrize("block", [1 << 21, 1500])
@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("windows-1252"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", " ").encode(),
        "\n\n".join(textwrap.fill(paragraph, 60) for paragraph in PARAGRAPHS).encode(),
        gzip.compress(TEXT.encode()),
        lzma.compress(TEXT.encode("utf-16")),
    ],
    ids=["1252", "utf-16", "crlf", "one line", "wrapped", "gzip", "xz"],
)
def test_a_file_gives_the_same_words_however_it_was_saved(tmp_path, monkeypatch, clean, saved, block):
    monkeypatch.setattr(streams, "BLOCK", block)
    (tmp_path / "book.txt").write_bytes(saved)
    assert words(tmp_path / "book.txt") == clean


def test_wrapped_lines_are_joined_and_other_lines_are_not():
    wrapped = textwrap.fill("the small animal runs along the well-known path by the river and " * 8, 40)
    assert "\n" not in corpus.unwrapped(wrapped)
    assert "animal" in corpus.unwrapped(wrapped.replace("\n", " ani-\nmal ", 1)).replace("small animal", "")
    glosses = "\n".join(f"word{n} " + "a thing that is " * (1 + n % 7) for n in range(50))
    assert corpus.unwrapped(glosses) == glosses


def test_a_folder_s_binary_files_are_named_and_passed_over(tmp_path, caplog, clean):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "book.md").write_text(TEXT, encoding="utf-8")
    (tmp_path / "cover.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    (tmp_path / "cut.gz").write_bytes(gzip.compress(TEXT.encode())[:40])
    (tmp_path / "deep" / "model.json").write_text("{}")
    (tmp_path / ".DS_Store").write_bytes(b"\0\0")
    (tmp_path / "deep" / "up").symlink_to(tmp_path)
    assert words([tmp_path, tmp_path / "deep" / "book.md"]) == clean
    assert "cover.png" in caplog.text and "cut.gz" in caplog.text
    with pytest.raises(kanlp.KanlpError, match=r"cover\.png.*not text"):
        words(tmp_path / "cover.png")


@pytest.mark.parametrize("separator", [",", ";", "sheet"])
@pytest.mark.parametrize("column", ["Review", None])
def test_a_table_gives_its_column_of_text(tmp_path, monkeypatch, clean, separator, column):
    monkeypatch.setattr(streams, "BLOCK", 900)
    rows = [("id", "review", "by"), *((n, text, "someone") for n, text in enumerate(PARAGRAPHS))]
    if separator == "sheet":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path := tmp_path / "reviews.xlsx")
    else:
        with (path := tmp_path / "reviews.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
    assert words(path, column) == clean
    with pytest.raises(kanlp.KanlpError, match="Did you mean 'review'"):
        words(path, "reveiw")


@pytest.mark.parametrize("above", ["", "sep=,\n", "Notes from the field,\n", "exported today\n\n"])
@pytest.mark.parametrize("column", ["text", None])
def test_rows_above_the_header_are_passed_over(tmp_path, above, column):
    lines = ["The owl flies far, and then it sleeps", "The fox runs over the hill"]
    (tmp_path / "t.csv").write_text(above + "id,text\n" + "".join(f'{n},"{line}"\n' for n, line in enumerate(lines)))
    assert words(tmp_path / "t.csv", column) == words(lines)


def test_prose_with_no_header_loses_no_word(tmp_path, clean):
    (tmp_path / "t.csv").write_text("\n".join(PARAGRAPHS), encoding="utf-8")
    assert words(tmp_path / "t.csv") == clean


def test_any_path_like_object_names_a_file(tmp_path, clean):
    (tmp_path / "book.txt").write_text(TEXT, encoding="utf-8")
    assert words(os.scandir(tmp_path)) == clean


def test_a_missing_file_is_not_taken_for_text(tmp_path):
    (tmp_path / "my books.txt").write_text(TEXT, encoding="utf-8")
    with pytest.raises(kanlp.KanlpError, match="no such file"):
        words(str(tmp_path / "my boks.txt"))


def test_memory_does_not_grow_with_the_corpus(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK", 20_000)
    tagger, peaks = English(), []
    for copies in (8, 8, 80):
        (tmp_path / "book.txt").write_text((TEXT.replace("\n", " ") + " ") * copies, encoding="utf-8")
        tracemalloc.start()
        Tokens.of(corpus.blocks_of(tmp_path / "book.txt", None, None), tagger, tmp_path)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Lions hunt zebras.", "lion/noun hunt/verb zebra/noun"),
        ("The bears can't fly.", "the/other bear/noun can/other fly/verb"),
        ("They seal the seal's cave.", "they/other seal/verb the/other seal/noun cave/noun"),
        (
            "The leaves hid a starling and a mayfly.",
            "the/other leaf/noun hide/verb a/other starling/noun and/other a/other mayfly/noun",
        ),
        ("Wolves were running and left.", "wolf/noun be/other run/verb and/other leave/verb"),
    ],
)
def test_neighbours_decide_between_noun_and_verb(sentence, expected):
    assert " ".join(map(str, words([sentence]))) == expected


def test_accents_saved_apart_do_not_hide_the_wrapping(tmp_path):
    text = textwrap.fill("l'été dernier à Orléans élève préféré " * 6 + "un mot sans accent dans la suite " * 14, 60)
    for form in ("NFC", "NFD"):
        (tmp_path / f"{form}.txt").write_text(unicodedata.normalize(form, text), encoding="utf-8")
        assert list(corpus.blocks_of(tmp_path / f"{form}.txt", None, None)) == [text.replace("\n", " ")]
