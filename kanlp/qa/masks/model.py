"""A trained filler of masked words: the model kind `masks`."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import torch
from torch import Tensor

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.fields import as_texts
from kanlp.files.arrays import load_arrays, save_arrays
from kanlp.logic.asking import Asking
from kanlp.qa.masks import TOP
from kanlp.qa.masks.gaps import Gap, NoGap, read_gap
from kanlp.qa.masks.network import Filler
from kanlp.qa.masks.reports import Candidate, Filling, Share, Summary
from kanlp.qa.masks.shares import shared_out
from kanlp.qa.masks.windows import OFFSETS, tagger_of
from kanlp.sections import Section, overview
from kanlp.words.profiles import Profiles, open_profiles
from kanlp.words.tagging import Tagger

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NETWORK, _PROFILES = "network.safetensors", "profiles"


class MaskModel:
    """`kanlp.train_masks` makes one, and `kanlp.load` opens a saved one."""

    kind: ClassVar[str] = "masks"
    format_version: ClassVar[int] = 1

    def __init__(self, profiles: Profiles, network: Filler, summary: Summary) -> None:
        self.profiles, self.network, self.summary = profiles, network.requires_grad_(False), summary

    def __repr__(self) -> str:
        return f"<MaskModel: {self.summary}>"

    def fill(self, text: str, top: int = TOP) -> Filling:
        """The likeliest lemmas for the text's one [MASK], with each context word's share. `top=0` gives all."""
        top = Asking(top).top
        try:
            gap = self._gap(text)
        except NoGap as cause:
            return Filling(text, declined=str(cause))
        return Filling(text, self._ranked(gap, top)[1], unknown=gap.unknown)

    def fill_all(self, texts: Iterable[str], top: int = TOP) -> list[Filling]:
        return [self.fill(text, top) for text in as_texts(texts)]

    def plot_fill(self, text: str, path: models.PathLike | None = None) -> "Figure":
        """The network at work on one text, with its words on the edges. It is saved if there is a path."""
        from kanlp.qa.masks.plots import DRAWN, plot_gap

        gap = self._gap(text)
        best, answers = self._ranked(gap, DRAWN)
        return models.save_picture(plot_gap(self.profiles, self.network, gap, self._traits[best], answers), path)

    def sections(self) -> Iterable[Section]:
        yield overview({}, self.summary)
        yield from list(self.profiles.sections())[1:]

    def save(self, path: models.PathLike, force: bool = False) -> None:
        models.save(self, path, force)

    def editable(self) -> Mapping[str, tuple[str, str]]:
        return {}

    def write(self, folder: Path) -> Mapping[str, Any]:
        self.profiles.save(folder / _PROFILES)
        save_arrays(folder / _NETWORK, {name: tensor.numpy() for name, tensor in self.network.state_dict().items()})
        return {"summary": asdict(self.summary)}

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self:
        profiles, arrays = open_profiles(folder / _PROFILES), load_arrays(folder / _NETWORK)
        network = Filler(profiles, arrays["candidates"], arrays["frequencies"])
        state = {name: torch.from_numpy(array) for name, array in arrays.items()}
        if not network.takes(state):
            raise KanlpError(f"{folder}: the model is damaged: {_NETWORK} and {_PROFILES} do not match.")
        network.load_state_dict(state)
        return cls(profiles, network, Summary(**manifest["summary"]))

    def _gap(self, text: str) -> Gap:
        if not isinstance(text, str):
            raise KanlpError(f"A text to fill is a string, not {text!r}.")
        return read_gap(text, self._tagger, self.profiles.vectors)

    def _ranked(self, gap: Gap, top: int) -> tuple[Tensor, tuple[Candidate, ...]]:
        """The places of the best candidates among all, and those candidates."""
        network, vectors = self.network, self.profiles.vectors
        blank, added = shared_out(network, gap.rows)
        priors, shares = self._traits @ blank + network.frequencies.log(), self._traits @ added.T
        scores = priors + shares.sum(dim=1)
        best = scores.argsort(descending=True, stable=True)[: top or None]
        places = [(gap.words[place], int(OFFSETS[place])) for place in gap.known]
        columns = (own[best].tolist() for own in (network.candidates, scores.softmax(dim=0), scores, priors, shares))
        return best, tuple(
            Candidate(
                vectors.lemmas[row],
                vectors.kind(row),
                probability,
                score,
                prior,
                tuple(Share(*place, share) for place, share in zip(places, own, strict=True)),
            )
            for row, probability, score, prior, own in zip(*columns, strict=True)
        )

    @cached_property
    def _tagger(self) -> Tagger:
        return tagger_of(self.profiles)

    @cached_property
    def _traits(self) -> Tensor:
        """Less those of a typical word, which changes no probability, and makes a share above 0 one in favour."""
        traits = self.network.traits()
        return traits - self.network.frequencies @ traits
