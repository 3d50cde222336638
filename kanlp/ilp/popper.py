"""Popper's problem folders, and what their bias files say of predicates and types."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.text import composed, read_text
from kanlp.logic.clauses import Predicate
from kanlp.logic.tokens import COMMENT, QUOTED, token_text

# A bias file is an answer set program, which our Prolog tokens do not cover.
_LAYOUT = re.compile(rf"({QUOTED})|%\*(?s:.*?)\*%|{COMMENT}|#script(?s:.*?)#end\s*\.")
_STATEMENT = re.compile(rf"#.*|(?=\S)(?:{QUOTED}|\.\.|\.\d|[^.])++")
_SPACE = re.compile(rf"({QUOTED})|\s+")
_NAME = rf"(?:[^\W\dA-Z_]\w*|{QUOTED})"
_DECLARED = re.compile(rf"(head_pred|body_pred)\(({_NAME}),(\d{{1,3}})\)")
_TYPE = re.compile(rf"type\(({_NAME}),(?:\(({_NAME}(?:,{_NAME})*),?\)|({_NAME}))\)")
_CONSTANT = re.compile(rf"constant\(({_NAME}),({_NAME})\)")
# The two rules with which the general game playing tasks make each constant a predicate.
_CONSTANT_BODIES = re.compile(r"body_pred\(([A-Z]\w*),1\):-constant\(\1,(?!\1\))[A-Z_]\w*\)")
_CONSTANT_TYPES = re.compile(r"type\(([A-Z]\w*),\(([A-Z]\w*),\)\):-constant\(\1,\2\)")
_DEFINED = re.compile(r"(head_pred|body_pred|constant)\(")


@dataclass(frozen=True)
class PopperFolder:
    bk: Path
    examples: Path
    bias: Path | None


@dataclass(frozen=True)
class Bias:
    """An empty set restricts nothing: the file states none, or states some in a way that is not understood."""

    heads: set[Predicate]
    bodies: set[Predicate]
    #: Some predicates may have none.
    types: dict[Predicate, tuple[str, ...]]


def popper_folder(path: str | os.PathLike[str]) -> PopperFolder | None:
    """The files of a folder with `bk.pl`, and with `exs.pl` or `train.pl`. None for any other path."""

    def find(*names: str) -> Path | None:
        files = (Path(path, name + ending) for name in names for ending in (".pl", ".pl.gz"))
        return next(filter(os.path.isfile, files), None)

    # Beside train.pl, exs.pl would hold the test examples too.
    bk, examples = find("bk"), find("train", "exs")
    return PopperFolder(bk, examples, find("bias")) if bk and examples else None


def read_bias(path: str | os.PathLike[str], reading: Reading | None = None) -> Bias:
    text = composed(read_text(Path(path), reading.encoding if reading else None), str(path))
    declared: dict[str, set[Predicate]] = {"head_pred": set(), "body_pred": set()}
    typed: set[tuple[str, tuple[str, ...]]] = set()
    constants: list[tuple[str, str]] = []
    unclear: set[str] = set()
    constant_bodies = constant_types = False
    for written in _STATEMENT.findall(_LAYOUT.sub(r"\1", text)):
        statement = _SPACE.sub(r"\1", written)
        if found := _DECLARED.fullmatch(statement):
            declared[found[1]].add((token_text(found[2]), int(found[3])))
        elif found := _TYPE.fullmatch(statement):
            typed.add((token_text(found[1]), tuple(map(token_text, re.findall(_NAME, found[2] or found[3])))))
        elif found := _CONSTANT.fullmatch(statement):
            constants.append((token_text(found[1]), token_text(found[2])))
        elif _CONSTANT_BODIES.fullmatch(statement):
            constant_bodies = True
        elif _CONSTANT_TYPES.fullmatch(statement):
            constant_types = True
        elif statement.startswith("#include"):
            unclear.update(declared)
        elif not re.match(r"#\s", written):
            unclear.update(_DEFINED.findall(statement.partition(":-")[0]))
    if constant_bodies:
        declared["body_pred"].update((name, 1) for name, _ in constants)
        unclear.update(["body_pred"] if "constant" in unclear else [])
    if constant_types:
        typed.update((name, (kind,)) for name, kind in constants)
    for kind in sorted(unclear.intersection(declared)):
        note(f"{path}: not all of {kind} is given as plain facts, so it does not narrow the search.")
        declared[kind] = set()
    return Bias(declared["head_pred"], declared["body_pred"], _single(typed))


def _single(typed: set[tuple[str, tuple[str, ...]]]) -> dict[Predicate, tuple[str, ...]]:
    """The types of the predicates that have just one."""
    options: dict[Predicate, list[tuple[str, ...]]] = {}
    for name, types in sorted(typed):
        options.setdefault((name, len(types)), []).append(types)
    return {predicate: found[0] for predicate, found in options.items() if len(found) == 1}
