"""A program's text, from files, learned models and strings."""

import os
from collections.abc import Sequence
from pathlib import Path

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.files.text import read_text
from kanlp.ilp.program import Program

Part = str | os.PathLike[str] | Program
ProgramSource = Part | Sequence[Part]


def program_text(source: ProgramSource, encoding: str | None) -> tuple[str, str]:
    """The parts joined in their order, and the name that messages give them: the first one's."""
    parts = list(source) if isinstance(source, list | tuple) else [source]
    texts, name = [], "the program"
    for part in reversed(parts):
        name = "the program"
        if models.is_model(part) or isinstance(part, Program):
            model = part if isinstance(part, Program) else models.load(str(part))
            if not isinstance(model, Program):
                raise KanlpError(f"{part}: only a model from `kanlp learn` can be part of a program.")
            texts.append(model.export())
        elif isinstance(part, str) and ("\n" in part or "::" in part or part.rstrip().endswith(").")):
            texts.append(part)
        else:
            texts.append(read_text(Path(name := str(part)), encoding))
    name += " (with the other parts added to its end)" * (len(parts) > 1)
    return "".join(text if text.endswith("\n") else text + "\n" for text in reversed(texts)), name
