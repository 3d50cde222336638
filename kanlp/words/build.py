"""From text to profiles."""

from dataclasses import asdict, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.models import saved_model
from kanlp.progress import Report, unreported
from kanlp.words.bases import choose_bases, words_in
from kanlp.words.corpus import Corpus, blocks_of
from kanlp.words.profiles import Profiles, open_profiles
from kanlp.words.settings import Choice, Training
from kanlp.words.tagging import open_tagger
from kanlp.words.tokens import Tokens
from kanlp.words.vectors import open_backend


def build_profiles(corpus: Corpus | None = None, *, progress: Report | None = None, **settings: Any) -> Profiles:
    """Turn files, folders or texts into profiles. Saved profiles in their place just get new bases.

    `settings` are the fields of `Training` and `Choice`.
    """
    choice = Choice(**{f.name: settings.pop(f.name) for f in fields(Choice) if f.name in settings})
    check_known(settings, Training)
    training, report = Training(**settings), progress or unreported
    if saved := saved_model(corpus):
        if training != Training():
            raise KanlpError(f"{saved}: saved profiles keep their vectors. To train them anew, give the text.")
        return open_profiles(saved).with_basis(**asdict(choice))
    for given in (choice.verbs, choice.nouns, choice.apart):
        words_in(given)  # A missing file is better met before the training.
    (backend, argument), tagger = open_backend(training.vectors), open_tagger(training.tagger)
    with TemporaryDirectory(prefix="kanlp-") as folder:
        tokens = None
        if corpus is not None:
            report("reading and tagging", 0)
            tokens = Tokens.of(blocks_of(corpus, training.column, training.encoding), tagger, Path(folder))
        report("making vectors", 0.15)
        vectors = backend(argument, tokens, tagger, training)
    report("choosing bases", 0.95)
    about = {"tokens": int(tokens.counts.sum()) if tokens else 0, "training": _without_paths(training)}
    try:
        bases = choose_bases(vectors, choice)
    except KanlpError as error:
        if choice == Choice():
            raise
        raise BasisError(str(error), Profiles(vectors, choose_bases(vectors, Choice()), about)) from None
    return Profiles(vectors, bases, about)


class BasisError(KanlpError):
    """The bases could not be made as asked. `profiles` has automatic ones, so that the training is not lost."""

    def __init__(self, message: str, profiles: Profiles) -> None:
        super().__init__(message)
        self.profiles = profiles

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.profiles)


def _without_paths(training: Training) -> dict[str, Any]:
    return asdict(training) | {"vectors": Path(training.vectors).name}
