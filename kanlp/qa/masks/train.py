"""From text to a model that fills masks."""

import os
from collections.abc import Iterator
from itertools import tee
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.kan.threads import limited_threads
from kanlp.progress import Report, unreported
from kanlp.qa.masks.model import MaskModel
from kanlp.qa.masks.reports import Summary
from kanlp.qa.masks.teach import taught
from kanlp.qa.masks.windows import tagger_of, windows_of
from kanlp.qa.settings import Settings
from kanlp.words.build import build_profiles
from kanlp.words.corpus import Corpus, blocks_of
from kanlp.words.profiles import Profiles, open_profiles
from kanlp.words.tokens import Tokens

#: The fewest masked places that are trained on.
LEAST = 200


def train_masks(
    corpus: Corpus,
    profiles: Profiles | models.PathLike | None = None,
    *,
    column: str | None = None,
    encoding: str | None = None,
    progress: Report | None = None,
    **settings: Any,
) -> MaskModel:
    """Learn to restore each noun and verb of some files, folders or texts from the words around it.

    Without `profiles`, they are built from the corpus. `settings` are `seed` and `jobs`.
    """
    check_known(settings, Settings)
    chosen, report = Settings(**settings), progress or unreported
    if saved := models.saved_model(corpus):
        raise KanlpError(f"{saved}: this is a saved model, and a corpus is text. Give profiles with --profiles.")
    if profiles is None:
        for item in corpus if isinstance(corpus, list | tuple) else [corpus]:
            if isinstance(item, os.PathLike) and Path(item).is_fifo():
                raise KanlpError(f"{item}: a pipe can be read only once. Save the text in a file, or give --profiles.")
        first, corpus = tee(corpus) if isinstance(corpus, Iterator) else (corpus, corpus)
        profiles = build_profiles(
            first,
            progress=lambda text, share: report(text, share / 2),
            column=column,
            encoding=encoding,
            seed=chosen.seed,
            jobs=chosen.jobs,
        )
    given = open_profiles(profiles)
    report("masking words", 0.5)
    with TemporaryDirectory(prefix="kanlp-") as folder:
        tokens = Tokens.of(blocks_of(corpus, column, encoding), tagger_of(given), Path(folder))
        windows = windows_of(tokens, given.vectors, np.random.default_rng(chosen.seed))
    if (count := len(windows.hidden)) < LEAST:
        raise KanlpError(
            f"The corpus has {count} nouns and verbs with a profile, and it takes {LEAST}. Give more text."
        )
    with limited_threads(chosen.jobs):
        network = taught(given, windows, chosen.seed, lambda share: report("training the network", (1 + share) / 2))
    return MaskModel(given, network, Summary(count, len(network.candidates)))
