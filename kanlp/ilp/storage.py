"""The files of a saved program. `docs/formats.md` describes them."""

import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from kanlp.errors import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.files.text import read_text
from kanlp.ilp.calibration import Levels
from kanlp.ilp.labelled import Labelled
from kanlp.ilp.listing import Listing, Note, Record
from kanlp.ilp.ranking import Evaluation, Metrics
from kanlp.ilp.reports import Matrix, Summary, Training
from kanlp.ilp.tables.schema import Schema
from kanlp.ilp.worded import Worded
from kanlp.kernels import Bools, Ints
from kanlp.logic.labels import Labels
from kanlp.logic.store import Store
from kanlp.logic.vocabulary import Entry, Vocabulary

RULES, FACTS, LEARNED, MATRICES = "rules.pl", "facts.safetensors", "learned.json", "matrices.safetensors"
NAMES, DROPPED, SCHEMA = "names.json", "dropped.json", "schema.json"


class Contents(NamedTuple):
    facts: Store
    vocabulary: Vocabulary
    listing: Listing
    summary: Summary
    matrices: list[Matrix]
    text: str
    calibration: dict[str, Levels]
    #: JSON, which only `show --dropped` needs to parse.
    dropped: str
    #: For a program that was learned from ordinary tables.
    schema: Schema | None = None
    #: For a program that was learned from examples, by the user's names for its targets.
    examples: Mapping[str, Labelled] = {}
    #: For a program that was learned with word profiles.
    worded: Worded | None = None


def write(folder: Path, contents: Contents) -> dict[str, Any]:
    facts, vocabulary, listing, summary, matrices, text, calibration, dropped, schema, examples, worded = contents
    (folder / RULES).write_text(text, encoding="utf-8", newline="\n")
    entries = vocabulary.entries.values()
    arrays: dict[str, Ints | Bools] = {
        str(number): facts.rows((entry.stored, entry.arity)) for number, entry in enumerate(entries)
    }
    for number, name in enumerate(vocabulary.entries):
        if name in examples:
            arrays[f"{number}.examples"], arrays[f"{number}.labels"] = examples[name]
    save_arrays(folder / FACTS, {"names": np.frombuffer(json.dumps(facts.names).encode(), dtype=np.uint8), **arrays})
    save_arrays(folder / MATRICES, {str(number): matrix.values for number, matrix in enumerate(matrices)})
    learned = {**vars(listing), "matrices": [(m.target, m.columns, *filter(None, [m.value])) for m in matrices]}
    (folder / LEARNED).write_text(json.dumps({**learned, "calibration": calibration}), encoding="utf-8")
    (folder / NAMES).write_text(json.dumps(vocabulary.labels.given, indent=0), encoding="utf-8")
    (folder / DROPPED).write_text(dropped, encoding="utf-8")
    if schema:
        (folder / SCHEMA).write_text(json.dumps(asdict(schema), indent=1), encoding="utf-8")
    details = asdict(summary)
    predicates = {name: asdict(entry) for name, entry in vocabulary.entries.items()}
    about = {"settings": details.pop("settings"), "summary": details, "predicates": predicates}
    return about | ({"profiles": asdict(worded)} if worded else {})


def read(folder: Path, manifest: Mapping[str, Any]) -> Contents:
    vocabulary = Vocabulary({name: Entry(**entry) for name, entry in manifest["predicates"].items()})
    arrays = load_arrays(folder / FACTS)
    names = json.loads(arrays["names"].tobytes())
    relations, examples = {}, {}
    for number, (name, entry) in enumerate(vocabulary.entries.items()):
        rows = relations[entry.stored, entry.arity] = arrays[str(number)]
        sound = _are_codes(rows, entry.arity, len(names))
        if f"{number}.examples" in arrays:
            rows, signs = examples[name] = Labelled(arrays[f"{number}.examples"], arrays[f"{number}.labels"])
            sound &= _are_codes(rows, entry.arity, len(names)) and signs.dtype == bool and signs.shape == rows.shape[:1]
        if not sound:
            raise KanlpError(f"{folder / FACTS}: the file is damaged.")
    learned, values = json.loads(read_text(folder / LEARNED, "utf-8")), load_arrays(folder / MATRICES)
    matrices = [
        Matrix(target, columns, values[str(number)], *value)
        for number, (target, columns, *value) in enumerate(learned.pop("matrices"))
    ]
    notes = {
        int(line): Note(origin, record and _record(*record)) for line, (origin, record) in learned.pop("notes").items()
    }
    summary = dict(manifest["summary"], settings=manifest["settings"])
    if held := summary["held_out"]:
        metrics = {key: {way: Metrics(**m) for way, m in held[key].items()} for key in ("program", "popularity")}
        summary["held_out"] = Evaluation(**(held | metrics))
    if training := summary["training"]:
        summary["training"] = Training(**training)
    calibration = {
        name: [(float(p), int(r), int(n)) for p, r, n in levels] for name, levels in learned.pop("calibration").items()
    }
    store, given = Store(names, relations), json.loads(read_text(folder / NAMES, "utf-8"))
    if not all(isinstance(label, str) for label in given.values()):
        raise KanlpError(f"{folder / NAMES}: the file is damaged.")
    schema = _schema(folder / SCHEMA, vocabulary) if SCHEMA in manifest["files"] else None
    labels = Labels(given, store.codes if given else ())
    vocabulary = replace(vocabulary, labels=labels, phrases=schema.phrases if schema else {})
    worded = Worded(**manifest["profiles"]) if "profiles" in manifest else None
    listing = Listing(**learned, notes=notes)
    return Contents(
        store,
        worded.applied(vocabulary, store) if worded else vocabulary,
        listing,
        Summary(**summary),
        matrices,
        read_text(folder / RULES),
        calibration,
        read_text(folder / DROPPED, "utf-8"),
        schema,
        examples,
        worded,
    )


def _are_codes(rows: Ints, arity: int, names: int) -> bool:
    """The join kernel trusts codes to lie within its arrays."""
    return rows.dtype == np.int32 and rows.shape[1:] == (arity,) and not np.any((rows < 0) | (rows >= names))


def _schema(file: Path, vocabulary: Vocabulary) -> Schema:
    text = read_text(file, "utf-8")
    try:
        schema = Schema.of(json.loads(text))
        vocabulary.entry(schema.target, 2)
    except (ValueError, TypeError, KeyError) as error:
        raise KanlpError(f"{file}: the file is damaged ({error}).") from None
    return schema


def _record(fits: int, support: int, example: list[str] | None, estimated: bool, against: list[str] | None) -> Record:
    return Record(fits, support, tuple(example) if example else None, estimated, tuple(against) if against else None)
