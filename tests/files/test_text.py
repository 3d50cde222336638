import bz2
import gzip
import lzma
import os
import tracemalloc
from pathlib import Path

import pytest
from xopen import xopen

from kanlp.errors import KanlpError
from kanlp.files.text import ending, read_content, read_text

TEXT = "Peña\tpays\t5 €\nbob\tknows\tann\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_everyday_encodings_and_line_ends(tmp_path, codec, newline):
    path = tmp_path / "facts.tsv"
    path.write_bytes(TEXT.replace("\n", newline).encode(codec))
    assert read_text(path) == TEXT


@pytest.mark.parametrize("compression", ["gz", "bz2", "xz", "zst"])
def test_compressed_whole_and_cut_short(tmp_path, compression):
    path = tmp_path / f"facts.tsv.{compression}"
    with xopen(path, "wb", threads=0) as stream:
        stream.write(TEXT.encode())
    assert read_text(path) == TEXT
    path.write_bytes(path.read_bytes()[:-12])
    with pytest.raises(KanlpError, match="damaged or cut short"):
        read_text(path)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_from_the_content(tmp_path, compress):
    (tmp_path / "facts").write_bytes(compress(TEXT.encode()))
    assert read_text(tmp_path / "facts") == TEXT


def test_a_large_plain_file_is_held_once(tmp_path, monkeypatch):
    monkeypatch.setattr("kanlp.limits.UNPACKED", 3_000_000)
    (tmp_path / "facts").write_bytes(data := b"a b\n" * 1_000_000)
    tracemalloc.start()
    content = read_content(tmp_path / "facts")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert content == data and peak < 1.5 * len(data)


def test_joined_files_lose_their_byte_order_marks(tmp_path):
    (tmp_path / "both").write_bytes(TEXT.encode("utf-8-sig") * 2)
    assert read_text(tmp_path / "both") == read_text(tmp_path / "both", "utf-8") == TEXT * 2


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_empty_file_is_empty_text(tmp_path, caplog, codec):
    (tmp_path / "empty").write_bytes("".encode(codec))
    assert read_text(tmp_path / "empty") == ""
    assert not caplog.records


def test_named_encoding(tmp_path):
    (tmp_path / "facts").write_bytes("a\nжизнь".encode("koi8-r"))
    assert read_text(tmp_path / "facts", "koi8-r") == "a\nжизнь"


@pytest.mark.skipif(not Path("/dev/fd").exists(), reason="needs /dev/fd")
def test_pipe():
    reader, writer = os.pipe()
    os.write(writer, gzip.compress(TEXT.encode()))
    os.close(writer)
    assert read_text(Path(f"/dev/fd/{reader}")) == TEXT
    os.close(reader)


@pytest.mark.parametrize(
    ("data", "encoding", "message"),
    [
        (b"PK\x03\x04\0\0", None, "binary data"),
        (b"a\x81\x8d", None, "--encoding"),
        (b"a\nPe\xf1a", "utf-8", "line 2: this is not utf-8"),
        (b"a", "latn_1", "Did you mean 'latin_1'"),
    ],
)
def test_not_text(tmp_path, caplog, data, encoding, message):
    (tmp_path / "facts").write_bytes(data)
    with pytest.raises(KanlpError, match=message):
        read_text(tmp_path / "facts", encoding)
    assert not caplog.records


@pytest.mark.parametrize(
    ("name", "message"),
    [("trian.txt", "Did you mean 'train.txt'"), ("no/such", "no such file"), (".", "a folder")],
)
def test_not_a_file(tmp_path, name, message):
    (tmp_path / "train.txt").touch()
    with pytest.raises(KanlpError, match=message):
        read_text(tmp_path / name)


def test_ending():
    names = ["facts.TSV.gz", "a.b.pl", "facts", "facts.XZ", "."]
    assert [ending(Path(name)) for name in names] == ["tsv", "pl", "", "", ""]
