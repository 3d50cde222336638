"""Vectors from a word2vec, fastText or GloVe file. The format is told from the content, and nothing is unpickled."""

import re
import struct
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from kanlp.errors import KanlpError
from kanlp.files.folders import writing
from kanlp.files.notes import listed, note
from kanlp.files.streams import byte_blocks
from kanlp.files.text import ending, opening, read_content, unpacked
from kanlp.words.settings import Training
from kanlp.words.tagging import Tagger
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import Vectors
from kanlp.words.vocabulary import Vocabulary

#: Without a corpus, so many of a file's first entries are taken. Further down are mostly names and misspellings.
COMMONEST = 100_000
_PICKLES = ("model", "kv", "wordvectors", "pkl", "pickle")
_FASTTEXT = struct.pack("<i", 793712314)
_HEADER = re.compile(rb"(\d+) (\d+) *\r?\n")
_ROW = re.compile(rb"[^ \n]+((?: [-+]?[\d.]+(?:[eE][-+]?\d+)?){2,}) *\r?(?:\n|\Z)")


def from_file(argument: str | None, tokens: Tokens | None, tagger: Tagger, settings: Training) -> Vectors:
    if not argument:
        raise KanlpError("Name the file of vectors, as in --vectors glove.6B.100d.txt.")
    path = Path(argument).expanduser()
    own = tokens and Vocabulary.of_corpus(tokens, tagger, settings.min_count)
    keyed = _load(path, {word.lemma for word in own.counts} if own else None)
    keys: dict[str, str] = {}
    for key in islice(keyed.key_to_index, None if own else COMMONEST):
        if key.islower() or key.lower() not in keys:  # `bear` is the animal, however common `Bear` is.
            keys[key.lower()] = key
    if not own and len(keyed) >= COMMONEST:
        note(f"{path}: its first {COMMONEST:,} entries are taken. For rarer words, give a corpus that has them.")
    vocabulary = own or Vocabulary.of_list(list(keys.values()), tagger)
    # fastText's own format has a vector for any spelling, from its letters.
    lacking = list(dict.fromkeys(w.lemma for w in vocabulary.counts if keys.get(w.lemma, w.lemma) not in keyed))
    if not (vocabulary := vocabulary.without(set(lacking))).counts:
        raise KanlpError(f"{path}: it has no vector for any {'word of the corpus' if own else 'plain word'}.")
    if lacking:
        note(f"{path}: these words have no vector there, and get no profile: {listed(lacking)}.")
    inputs = np.array([keyed[keys.get(word.lemma, word.lemma)] for word in vocabulary.counts])
    if not np.isfinite(inputs).all():
        raise KanlpError(f"{path}: some of its vectors hold values that are not finite numbers.")
    return vocabulary.with_vectors(inputs)


def _load(path: Path, wanted: Container[str] | None) -> KeyedVectors:
    """At least the wanted words in any case of letters, or else the commonest."""
    with opening(path), path.open("rb") as file:
        is_plain_fasttext = file.read(len(_FASTTEXT)) == _FASTTEXT
    start = read_content(path, 1 << 18)
    if ending(path) in _PICKLES or start.startswith(b"\x80"):
        raise KanlpError(
            f"{path}: gensim's own files are pickles, which can run code, so they are not opened. "
            "If you trust it, load it in gensim and write it with save_word2vec_format."
        )
    header, limit = _HEADER.match(start), COMMONEST if wanted is None else None
    row = _ROW.match(start, header.end() if header else 0)
    name = str(path.absolute())  # gensim would take some relative names for addresses.
    try:
        if row:
            lines = _lines(path, int(header[1]) if header else None, row[1].count(b" "), wanted)
            with _copied(islice(lines, limit)) as copy:
                if not copy.stat().st_size:
                    return KeyedVectors(0)
                return KeyedVectors.load_word2vec_format(str(copy), no_header=True, unicode_errors="replace")
        if header:
            return KeyedVectors.load_word2vec_format(name, binary=True, limit=limit, unicode_errors="replace")
        if is_plain_fasttext:
            return load_facebook_vectors(name)
        if start.startswith(_FASTTEXT):  # From a compressed stream, gensim reads the packed bytes as numbers.
            with _copied(byte_blocks(path)) as copy:
                return load_facebook_vectors(str(copy))
    except KanlpError:
        raise
    except (ValueError, EOFError, OSError, AssertionError, NotImplementedError, struct.error) as error:
        raise KanlpError(f"{path}: the vectors cannot be read ({error}).") from None
    hint = " Unpack the archive, and name one file in it." if start.startswith(b"PK") else ""
    raise KanlpError(f"{path}: this is not a word2vec, fastText or GloVe file.{hint}")


@contextmanager
def _copied(parts: Iterator[bytes]) -> Iterator[Path]:
    with TemporaryDirectory(prefix="kanlp-") as folder:
        with writing(copy := Path(folder, "vectors")), copy.open("wb") as stream:
            stream.writelines(parts)
        yield copy


def _lines(path: Path, promised: int | None, width: int, wanted: Container[str] | None) -> Iterator[bytes]:
    """The rows of a text format that are of use. gensim parses slowly, and stops at GloVe's few keys with spaces."""
    number = 0
    with unpacked(path, path) as stream:
        for number, line in islice(enumerate(stream, 1), promised is not None, None):
            spaces = line.rstrip().count(b" ")
            if spaces < width and line.strip():
                raise KanlpError(f"{path}, line {number}: this word has {spaces} numbers, and the first has {width}.")
            if spaces == width and (
                wanted is None or line.split(b" ", 1)[0].decode(errors="replace").lower() in wanted
            ):
                yield line
    if promised and number <= promised:
        raise KanlpError(f"{path}: the file is cut short. It has {number - 1:,} of its {promised:,} words.")
