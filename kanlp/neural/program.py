"""A program with neural predicates as a model: the kind `neural`."""

import copy
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import torch
from torch import nn

from kanlp import models
from kanlp.errors import KanlpError, near_match
from kanlp.fields import as_texts, check_known
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.files.folders import write_text
from kanlp.files.notes import note
from kanlp.files.reading import Reading
from kanlp.files.text import read_text
from kanlp.ilp.classify import THRESHOLD, Classification, classification
from kanlp.ilp.export import write_export
from kanlp.kan import limited_threads
from kanlp.logic.asking import Asking
from kanlp.logic.bridge import limited
from kanlp.logic.results import Answer, Result
from kanlp.neural import answers, fitting, texts
from kanlp.neural.batches import Compilations
from kanlp.neural.experience import Experience, experience
from kanlp.neural.goals import Examples, read_examples
from kanlp.neural.inputs import Inputs, InputSource, read_inputs
from kanlp.neural.module import Inference
from kanlp.neural.networks import Classifier
from kanlp.neural.settings import Settings
from kanlp.neural.shapes import Shaper
from kanlp.neural.sources import ProgramSource, program_text
from kanlp.progress import Report, unreported
from kanlp.sections import Section, overview, picture, table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kanlp.neural.shown import Shown

_PROGRAM, _ARRAYS, _KEYS = "program.pl", "arrays.safetensors", "inputs.json"


class NeuralProgram(Inference):
    """A torch module from ground goals to their exact probabilities.

    Each network that `networks` does not supply is a KAN. `settings` are the fields of `Reading` and `Limits`.
    """

    kind: ClassVar[str] = "neural"
    format_version: ClassVar[int] = 1

    def __init__(
        self,
        program: ProgramSource,
        inputs: InputSource = None,
        networks: Mapping[str, nn.Module] | None = None,
        seed: int = 0,
        **settings: Any,
    ) -> None:
        with limited(settings):
            reading = Reading.of(**settings)
            compilations = Compilations(*program_text(program, reading.encoding))
        rows = inputs if isinstance(inputs, Inputs) else read_inputs(inputs, reading)
        super().__init__(compilations, rows, networks or {}, seed)
        self.summary: fitting.Training | None = None
        self._trained: dict[int, Experience] = {}
        #: The keys of the rows that came after training.
        self._added: list[str] = []
        self.eval()

    @property
    def text(self) -> str:
        """The program, with its learnable probabilities as they are now."""
        return texts.with_probabilities(self.compilations.job.text, self.learnables().tolist())

    def fit(self, examples: Examples, progress: Report | None = None, **settings: Any) -> Self:
        """Train in place. `settings` are `epochs`, `seed`, `jobs`, `encoding` and the fields of `Limits`."""
        given = read_examples(examples, settings.pop("encoding", None))
        with limited(settings):
            check_known(settings, Settings)
            chosen, report = Settings(**settings), progress or unreported
            report("compiling", 0)
            batch = self.prepare([x.goal for x in given], [x.place for x in given])
        with limited_threads(chosen.jobs):
            labels = torch.tensor([x.label for x in given], dtype=torch.float64)
            self.summary = fitting.fit(self, batch, labels, chosen, report)
            self._trained = experience(self, batch, labels)
        return self

    def with_facts(self, inputs: InputSource, **reading: Any) -> Self:
        """The same networks over more rows of inputs."""
        more, other = read_inputs(inputs, Reading.of(**reading)), copy.copy(self)
        other.inputs = self.inputs.extended(more, "the new inputs")
        other._added = list(dict.fromkeys([*self._added, *more.keys]))
        return other

    def query(self, goal: str, **settings: Any) -> list[Answer]:
        """The best answers. With `why`, each has the `choices` that make it hold."""
        return self.query_all([goal], strict=True, **settings)[0].answers

    def query_all(
        self, goals: Iterable[str], *, strict: bool = False, places: Sequence[str] | None = None, **settings: Any
    ) -> list[Result]:
        """Unless `strict`, a goal with an unknown key gets a note and no answers."""
        with limited(settings):
            return answers.results(self, as_texts(goals), places, Asking.of(**settings), strict)

    def words(self) -> tuple[list[str], list[str]]:
        positions = (*self.outline.inputs, *self.outline.outputs)
        return sorted({position.rsplit("/", 2)[0] + "(" for position in positions}), self.inputs.keys

    def evaluate(self, test: Examples, filters: Sequence[Any] = (), **reading: Any) -> Classification:
        if filters:
            note("--filter is for ranking facts, and has no effect on examples.")
        given = read_examples(test, Reading.of(**reading).encoding)
        batch = self.prepare([x.goal for x in given], [x.place for x in given])
        return classification([x.label >= THRESHOLD for x in given], fitting.predicted(self, batch).numpy())

    def show(self, predicate: str | None = None, formulas: bool = True) -> "list[Shown]":
        """The learned probabilities, and for each neural head its curves and a formula."""
        from kanlp.neural.shown import shown

        items = list(shown(self, predicate, self._trained, formulas))
        if predicate and not items:
            known = (own.name for own in self.outline.declarations)
            raise KanlpError(f"Nothing was learned for {predicate!r}.{near_match(predicate, known)}")
        return items

    def plot_curves(self, path: models.PathLike | None = None, predicate: str | None = None) -> "Figure":
        from kanlp.neural.plots import plot_curves

        return models.save_picture(plot_curves(self.show(predicate, formulas=False)), path)

    def export(
        self,
        path: models.PathLike | None = None,
        format: str = "problog",
        queries: Iterable[str] = (),
        force: bool = False,
    ) -> str:
        """Stock ProbLog, with the networks' outputs for what `queries` need, or for the added rows, or for all."""
        if format != "problog":
            raise KanlpError("A neural program has probabilities, so its one format is problog.")
        goals, rows = as_texts(queries), {}
        if goals:
            batch = self.compilations.prepare(goals, self.inputs)
            rows = {number: own.unique(dim=0) for number, own in self.asked(batch).items()}
        for number, own in enumerate(() if goals else self.outline.declarations):
            if len({key for _, key in own.inputs}) > 1:
                raise KanlpError(f"{own.place}: {own.network} reads several rows, so say which with --query.")
            chosen = torch.tensor([self.inputs.rows[key] for key in self._added or self.inputs.keys])
            rows[number] = chosen[:, None].expand(-1, len(own.inputs))
        shaper = Shaper(self.outline, self.inputs.rows)
        text = texts.problog_text(self, rows, [shaper.shape(goal).spelled for goal in goals])
        if path is not None:
            write_export(Path(path), text, force)
        return text

    def sections(self) -> Iterable[Section]:
        from kanlp.neural.plots import plot_curves

        items = self.show(formulas=False)
        yield overview({}, self.summary or "")
        rows = ([item.rule, f"{item.probability:.1%}"] for item in items)
        yield table("What it learned", "A network's figure is its mean over the rows.", ["clause", "probability"], rows)
        if any(item.curves for item in items):
            yield picture("Curves", "How each probability follows one input.", plot_curves(items))

    def save(self, path: models.PathLike, force: bool = False) -> None:
        for name in (name for name in self.names if not isinstance(self.network(name), Classifier)):
            raise KanlpError(
                f"{name} is a network of your own, and a model holds no code. Save the `state_dict()` instead."
            )
        models.save(self, path, force)

    def _prefix(self, name: str) -> str:
        """A network's name in the saved arrays. An edit that gives it other columns finds no such network."""
        return f"{name} {self.columns[self.first[name]]}/"

    def _label(self, number: int) -> str:
        """A declaration's name in the saved arrays, which does not depend on its place in the program."""
        own = self.outline.declarations[number]
        return f"{own.network} {own.inputs} {own.heads}"

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {_PROGRAM: (self.text, self.text)}

    def write(self, folder: Path) -> Mapping[str, Any]:
        arrays = {
            self._prefix(n) + key: value for n in self.names for key, value in self.network(n).state_dict().items()
        }
        for number, own in self._trained.items():
            arrays |= {f"{part} {self._label(number)}": value for part, value in own._asdict().items()}
        save_arrays(
            folder / _ARRAYS, {name: x.cpu().numpy() for name, x in (arrays | {"inputs": self.inputs.values}).items()}
        )
        write_text(folder / _KEYS, json.dumps({"keys": self.inputs.keys, "columns": self.inputs.columns}))
        write_text(folder / _PROGRAM, self.text)
        return {"summary": self.summary and asdict(self.summary)}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        arrays = {name: torch.from_numpy(array) for name, array in load_arrays(folder / _ARRAYS).items()}
        inputs = Inputs(**json.loads(read_text(folder / _KEYS, "utf-8")), values=arrays["inputs"])
        if len(inputs.keys) != len(inputs.values):
            raise KanlpError(f"{folder}: the model is damaged: {_KEYS} and {_ARRAYS} do not match.")
        program = cls(folder / _PROGRAM, inputs)
        for name, number in program.first.items():
            prefix = program._prefix(name)
            state = {key.removeprefix(prefix): value for key, value in arrays.items() if key.startswith(prefix)}
            try:
                program.network(name).load_state_dict(state)
            except RuntimeError:
                place = program.outline.declarations[number].place
                raise KanlpError(f"{place}: no network {name} of these inputs and outputs was trained.") from None
        for number in range(len(program.outline.declarations)):
            if f"rows {(label := program._label(number))}" in arrays:
                program._trained[number] = Experience(arrays[f"rows {label}"], arrays[f"labels {label}"])
        program.summary = manifest["summary"] and fitting.Training(**manifest["summary"])
        return program


def train(
    program: ProgramSource,
    examples: Examples,
    inputs: InputSource = None,
    *,
    networks: Mapping[str, nn.Module] | None = None,
    progress: Report | None = None,
    **settings: Any,
) -> NeuralProgram:
    """Make a `NeuralProgram` and fit it. `settings` are the fields of `Settings`, `Reading` and `Limits`."""
    reading = Reading.take(settings)
    with limited(settings):
        check_known(settings, Settings)
        made = NeuralProgram(program, inputs, networks, Settings(**settings).seed, **vars(reading))
        return made.fit(examples, progress, encoding=reading.encoding, **settings)
