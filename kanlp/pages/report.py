"""One page that needs no network. Users' text reaches it only as JSON, which the script shows as text."""

import base64
import hashlib
import os
from importlib import metadata, resources
from pathlib import Path
from typing import Any

from jinja2 import Environment

from kanlp import models
from kanlp.files.terminal import visible

MARK = "<!doctype html><!-- A report from kanlp. -->"


def report(model: Any, path: models.PathLike | None = None, *, title: str | None = None, force: bool = False) -> str:
    """The page for a model or its folder, written to `path` if given. `force` overwrites a file that is no report."""
    if isinstance(model, str | os.PathLike):
        model, title = models.load(model), title or Path(model).resolve().name
    files = {
        name: (resources.files(__package__) / f"report.{name}").read_text("utf-8") for name in ("html", "css", "js")
    }
    page = MARK + Environment(autoescape=True).from_string(files["html"]).render(
        title=visible(title or "A kanlp model"),
        sections=[section._asdict() for section in models.ability(model, "sections")()],
        version=metadata.version("kanlp"),
        style=files["css"],
        script=files["js"],
        digest=base64.b64encode(hashlib.sha256(files["js"].encode()).digest()).decode(),
    )
    if path is not None:
        models.write_output(Path(path), page, force, "a report", [MARK])
    return page
