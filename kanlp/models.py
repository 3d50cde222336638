"""Model folders of any kind: loading through the registry, and saving that loses nothing."""

import hashlib
import itertools
import json
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from kanlp.errors import KanlpError, near_match
from kanlp.files.folders import replacing_folder, write_text
from kanlp.files.text import ending, read_bytes, read_text
from kanlp.plugins import registered

if TYPE_CHECKING:
    from kanlp.files.pictures import Picture

MANIFEST = "model.json"
PathLike = str | os.PathLike[str]
_PROGRAM_ENDINGS = ("pl", "plp", "pbl", "pro", "problog", "prolog")
#: The kind that opens a program's file, unless a plugin takes its name.
_PROGRAMS = EntryPoint("problog", "kanlp.logic.stock.program:ProblogProgram", "kanlp.models")
#: How users ask for each of a model's abilities.
_COMMANDS = {
    "show": "show",
    "query_all": "query",
    "predict_table": "predict",
    "ask_all": "qa ask",
    "fill_all": "qa fill",
    "evaluate": "evaluate",
    "export": "export",
    "sections": "report",
}
_OPTIONS = {
    "with_facts": "--facts",
    "score": "--candidates",
    "matrices": "--matrix",
    "dropped": "--dropped",
    "score_rule": "--score",
    "plot_curves": "--plot",
}


class Model(Protocol):
    """What a kind of model must supply. It adds whichever of show, query, evaluate and export it supports."""

    kind: ClassVar[str]
    format_version: ClassVar[int]

    def write(self, folder: Path) -> Mapping[str, Any]:
        """Fill an empty folder, and return what `model.json` should hold besides."""

    def editable(self) -> Mapping[str, tuple[str, str]]:
        """For each file that users may edit: its text as it was learned, and as it is now."""

    @classmethod
    def read(cls, folder: Path, manifest: Mapping[str, Any]) -> Self: ...


def load(path: PathLike, encoding: str | None = None) -> Any:
    """Open a saved model of any kind, or a ProbLog program in this `encoding`. This runs none of its contents."""
    folder = Path(path)
    manifest = _manifest(folder)
    if manifest is None:
        if ending(folder) in _PROGRAM_ENDINGS and not folder.is_dir():
            if folder.name in (_manifest(folder.parent) or {}).get("files", []):
                raise KanlpError(f"{folder}: this file lacks the facts of its model. Give the folder, {folder.parent}.")
            return registered("models").get(_PROGRAMS.name, _PROGRAMS).load()(folder, encoding)
        if folder.exists():
            raise KanlpError(
                f"{folder}: this is not a model, which is a folder with a {MANIFEST} from kanlp, "
                "or a ProbLog program whose name ends in .pl."
            )
        beside = (str(file.parent) for file in folder.parent.glob(f"*/{MANIFEST}"))
        raise KanlpError(f"{folder}: there is no such model.{near_match(str(folder), beside)}")
    plugin = registered("models").get(manifest["kind"])
    if plugin is None:
        raise KanlpError(f"{folder}: no installed plugin opens models of kind {manifest['kind']!r}.")
    kind: type[Model] = plugin.load()
    if manifest["format_version"] > kind.format_version:
        raise KanlpError(
            f"{folder}: a newer kanlp saved this model (format {manifest['format_version']}). Upgrade to open it."
        )
    try:
        return kind.read(folder, manifest)
    except KanlpError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise KanlpError(f"{folder}: the model is damaged ({type(error).__name__}: {error}).") from None


def ability(model: Model, name: str) -> Callable[..., Any]:
    """A model's method for a command, so that no command needs to know the kinds."""
    method: Callable[..., Any] | None = getattr(model, name, None)
    if method is None:
        commands = ", ".join(command for other, command in _COMMANDS.items() if hasattr(model, other))
        hint = f" It takes these commands: {commands}." * bool(commands)
        asked = (_COMMANDS | _OPTIONS).get(name, name)
        raise KanlpError(f"A model of kind {model.kind!r} does not support {asked}.{hint}")
    return method


def save(model: Model, path: PathLike, force: bool | None = None) -> None:
    """Replace the folder in one step. Files in it that are not the model's own stay."""
    folder = Path(path)
    editable = model.editable()
    old = check_destination(folder, force, {name: now for name, (_, now) in editable.items()})
    with replacing_folder(folder) as fresh:
        details = model.write(fresh)
        own = sorted([MANIFEST, *(file.name for file in fresh.iterdir())])
        digests = {name: _digest(learned) for name, (learned, _) in editable.items()}
        manifest = {
            "kind": model.kind,
            "format_version": model.format_version,
            "files": own,
            "editable": digests,
            **details,
        }
        (fresh / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n", encoding="utf-8")
        if old:
            skipped = [*own, *old.get("files", [])]
            shutil.copytree(
                folder,
                fresh,
                symlinks=True,
                dirs_exist_ok=True,
                ignore=lambda at, _: skipped if Path(at) == folder else [],
            )


def check_destination(
    folder: Path, force: bool | None = None, keeping: Mapping[str, str] | None = None
) -> dict[str, Any] | None:
    """Refuse a place where saving would lose something, and return the manifest of the model there.

    `keeping` has the texts that will be saved: an edit that is among them is not lost. `force` is None
    where the user has no such choice.
    """
    manifest = _manifest(folder)
    if manifest is None:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise KanlpError(f"{folder}: this exists and is not a model, so it is left alone. Choose another name.")
        return None
    for name, digest in manifest.get("editable", {}).items():
        file = folder / name
        if (
            not force
            and file.is_file()
            and _digest(text := read_text(file)) != digest
            and text != (keeping or {}).get(name)
        ):
            other = "" if force is None else ", or use --force to overwrite the edits"
            raise KanlpError(f"{file} has been edited. Save under another name{other}.")
    return manifest


def vacant(folder: Path) -> Path:
    """The folder itself if it holds no model, and otherwise a new name beside it."""
    others = (Path(f"{folder.resolve()}-{number}") for number in itertools.count(2))
    return next(other for other in others if not other.exists()) if is_model(folder) else folder


def is_model(path: object) -> bool:
    """Whether something is the path of a folder that kanlp saved."""
    try:
        return isinstance(path, str | os.PathLike) and _manifest(Path(path)) is not None
    except (KanlpError, OSError):
        return False


def saved_model(given: Any) -> Path | None:
    """The folder of a model, if that is all that was given."""
    only = given[0] if isinstance(given, list | tuple) and len(given) == 1 else given
    return Path(only) if is_model(only) else None


def check_outside(file: Path) -> None:
    """Refuse to write over one of a model's own files."""
    target = file.resolve()
    if target.name in (_manifest(target.parent) or {}).get("files", []):
        raise KanlpError(f"{file}: this file is part of a model. Choose another name.")


def write_output(file: Path, text: str, force: bool, what: str, marks: Sequence[str]) -> None:
    """Without `force`, replace only a file that starts with one of the marks, and so is `what` is being written."""
    check_outside(file)
    ours = tuple(mark.encode() for mark in marks)
    if not force and file.is_file() and file.stat().st_size and not read_bytes(file).startswith(ours):
        raise KanlpError(f"{file}: this exists and is not {what}. Choose another name, or use --force.")
    write_text(file, text)


def save_picture(picture: "Picture", path: PathLike | None) -> "Picture":
    """Write it, if there is a path."""
    if path is not None:
        check_outside(Path(path))
        picture.write(Path(path))
    return picture


def _manifest(folder: Path) -> dict[str, Any] | None:
    """Other programs also name a file model.json, so it must look like ours."""
    if not (folder / MANIFEST).is_file():
        return None
    try:
        manifest = json.loads(read_text(folder / MANIFEST, "utf-8"))
    except json.JSONDecodeError as error:
        raise KanlpError(f"{folder / MANIFEST}, line {error.lineno}: the file is damaged: {error.msg}.") from None
    kinds = {"kind": str, "format_version": int, "files": list, "editable": dict}
    ours = isinstance(manifest, dict) and all(isinstance(manifest.get(key), kind) for key, kind in kinds.items())
    return manifest if ours else None


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
