"""A trained answerer of questions: the model kind `questions`."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import torch

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.files.folders import write_text
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.text import read_text
from kanlp.ilp.program import Program
from kanlp.logic.asking import TOP, Asking
from kanlp.logic.store import Store
from kanlp.qa.answering import Answerer
from kanlp.qa.knowledge import Chain, Knowledge
from kanlp.qa.lessons import Lesson, Mode
from kanlp.qa.lexicon import Lexicon
from kanlp.qa.network import Chooser
from kanlp.qa.pairs import Questions, read_pairs
from kanlp.qa.parses import Names, Wording
from kanlp.qa.reports import Reply, Scores, Summary
from kanlp.qa.scoring import scores_of
from kanlp.qa.understand import Understanding
from kanlp.sections import Section, overview
from kanlp.words.profiles import open_profiles

_WORDINGS, _NETWORK, _FACTS = "wordings.json", "network.safetensors", "facts.safetensors"
_RULES, _PROFILES = "rules", "profiles"


class Parts(NamedTuple):
    knowledge: Knowledge
    lessons: dict[Wording, Lesson]
    chains: list[Chain]
    lexicon: Lexicon
    network: Chooser
    summary: Summary


class QuestionModel:
    """`kanlp.train_questions` makes one, and `kanlp.load` opens a saved one."""

    kind: ClassVar[str] = "questions"
    format_version: ClassVar[int] = 1

    def __init__(self, parts: Parts) -> None:
        self.parts, self.summary = parts, parts.summary

    def __repr__(self) -> str:
        return f"<QuestionModel: {str(self.summary).splitlines()[0]}>"

    def ask(self, question: str, top: int = TOP) -> Reply:
        """The best answers, with the query, proofs and the words that decided. `top=0` gives all."""
        return self.ask_all([question], top)[0]

    def ask_all(self, questions: Iterable[str], top: int = TOP, why: bool = True) -> list[Reply]:
        """The same for many at once. Without `why`, lists come without proofs, and no words are named."""
        texts = as_texts(questions)
        if odd := [text for text in texts if not isinstance(text, str)]:
            raise KanlpError(f"A question is a string, not {odd[0]!r}.")
        return self._answerer.replies(texts, Asking(top).top, why)

    def evaluate(self, test: Questions, filters: Sequence[Any] = (), **reading: Any) -> Scores:
        if filters:
            note("--filter is for ranking facts, and has no effect on questions.")
        pairs = read_pairs(test, Reading.of(**reading).encoding)
        return scores_of(pairs, self.ask_all([pair.question for pair in pairs], 0, why=False), self._names)

    def sections(self) -> Iterable[Section]:
        yield overview({}, self.summary)

    def save(self, path: models.PathLike, force: bool = False) -> None:
        models.save(self, path, force)

    def editable(self) -> Mapping[str, tuple[str, str]]:
        program = self.parts.knowledge.program
        return {f"{_RULES}/{name}": texts for name, texts in (program.editable() if program else {}).items()}

    def write(self, folder: Path) -> Mapping[str, Any]:
        knowledge, lessons, chains, lexicon, network, summary = self.parts
        if knowledge.program:
            knowledge.program.save(folder / _RULES)
        else:
            names = np.frombuffer(json.dumps(knowledge.facts.names).encode(), dtype=np.uint8)
            rows = {str(number): knowledge.facts.rows((name, 2)) for number, name in enumerate(knowledge.relations)}
            save_arrays(folder / _FACTS, {"names": names, **rows})
        if lexicon.given:
            lexicon.given.save(folder / _PROFILES)
        save_arrays(folder / _NETWORK, {name: tensor.numpy() for name, tensor in network.state_dict().items()})
        stored = [
            [wording, own.mode.name.lower(), own.questions, [*own.evidence.items()]] for wording, own in lessons.items()
        ]
        write_text(folder / _WORDINGS, json.dumps({"words": lexicon.words, "chains": chains, "wordings": stored}))
        return {"relations": knowledge.relations, "summary": asdict(summary)}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        files, relations = manifest["files"], manifest["relations"]
        if _RULES in files:
            knowledge = knowledge_of(models.load(folder / _RULES), relations)
        else:
            knowledge = Knowledge(_facts(folder / _FACTS, relations))
        stored = json.loads(read_text(folder / _WORDINGS, "utf-8"))
        lessons = {
            tuple(wording): Lesson(Mode[mode.upper()], count, {tuple(chain): worth for chain, worth in evidence})
            for wording, mode, count, evidence in stored["wordings"]
        }
        given = open_profiles(folder / _PROFILES) if _PROFILES in files else None
        arrays, chains = load_arrays(folder / _NETWORK), list(map(tuple, stored["chains"]))
        network = Chooser(arrays["table"], chains)
        try:
            network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
        except RuntimeError:
            raise KanlpError(f"{folder}: the model is damaged: {_NETWORK} and {_WORDINGS} do not match.") from None
        lexicon = Lexicon(stored["words"], lessons, chains, given)
        return cls(Parts(knowledge, lessons, chains, lexicon, network, Summary(**manifest["summary"])))

    @cached_property
    def _names(self) -> Names:
        return Names(self.parts.knowledge)

    @cached_property
    def _answerer(self) -> Answerer:
        return Answerer(Understanding(self._names, self.parts.lexicon, self.parts.network), self.parts.chains)


def knowledge_of(program: Program, relations: Sequence[str] | None = None) -> Knowledge:
    """With `relations`, just those, whatever an edit has since added to the program."""
    facts, labels = program.facts()
    if relations is not None:
        facts = Store(facts.names, {(name, 2): facts.rows((name, 2)) for name in relations})
    return Knowledge(facts, labels, program)


def _facts(file: Path, relations: Sequence[str]) -> Store:
    arrays = load_arrays(file)
    names, rows = json.loads(arrays["names"].tobytes()), [arrays[str(number)] for number in range(len(relations))]
    if any(own.shape[1:] != (2,) or np.any((own < 0) | (own >= len(names))) for own in rows):
        raise KanlpError(f"{file}: the file is damaged.")
    return Store(names, {(name, 2): own for name, own in zip(relations, rows, strict=True)})
