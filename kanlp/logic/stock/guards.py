"""Hold a program to its folder, at the places where ProbLog finds, loads and opens files.

A program can build `use_module(...)` while it runs, so its text cannot say what it will do.
"""

import os
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import problog
from problog import clausedb
from problog.program import PrologString

from kanlp.errors import KanlpError, near_match, place
from kanlp.files.text import read_text
from kanlp.logic.bridge import Limits

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_ACTIONS = frozenset({"os.mkdir", "os.remove", "os.rename", "os.system", "os.exec", "subprocess.Popen"})
#: csv_load copies its table to a temporary database. It is given this folder, which stands for memory.
_MEMORY = Path(os.devnull) / "memory"


class Guard:
    def __init__(self, file: str | None, limits: Limits, stop: Callable[[str], NoReturn]) -> None:
        self.file, self.limits, self.stop = file, limits, stop
        self.folder = Path(file).absolute().parent.resolve() if file else None
        self.libraries = [Path(folder).resolve() for folder in problog.library_paths]
        self.readable = [*self.libraries, *(Path(folder).resolve() for folder in limits.allow_read)]
        self.readable += [self.folder] if self.folder else []
        #: The program and all that it has consulted, as ProbLog parsed them.
        self.programs: list[Any] = []
        #: The file that is being parsed. ProbLog's syntax errors do not say.
        self.parsing: str | None = None
        self._asked_at = file or ""

    def parse(self, text: str, file: str | None, identifier: int = 0, **parsers: Any) -> Any:
        path = str(Path(file).absolute()) if file else None
        root = str(Path(path).parent) if path else "."
        program = PrologString(text, source_root=root, source_files=[path], identifier=identifier, **parsers)
        self.parsing = file
        iter(program)
        self.parsing = None
        self.programs.append(program)
        return program

    def place(self, location: object) -> str:
        """One of ProbLog's locations, with the file as the user would name it."""
        file, line = location[:2] if isinstance(location, tuple) and len(location) == 3 else (None, None)
        file = file or self.parsing
        if file and self.file and Path(file).is_relative_to(home := Path(self.file).absolute().parent):
            file = Path(self.file).parent / Path(file).relative_to(home)
        return place(str(file or self.file), line) if self.file else "ProbLog stopped"

    def install(self) -> None:
        """Every built-in and library that takes a file's name passes it through `resolve_filename`."""
        database = clausedb.ClauseDB
        resolve, load = database.resolve_filename, database.load_external_module

        def resolve_filename(db: Any, name: Any) -> str:
            if getattr(name, "location", None):
                self._asked_at = self.place(db.lineno(name.location))
            found: str = resolve(db, name)
            self._check_reading(Path(found))
            return found

        def load_external_module(db: Any, file: str) -> Any:
            if not self.limits.allow_python and not _within(Path(file), self.libraries):
                self._refuse(f"run the Python file {file}. If you trust it, allow that with --allow-python.")
            return load(db, file)

        database.resolve_filename, database.load_external_module = resolve_filename, load_external_module
        clausedb.PrologFile = self._consulted
        # subquery can name its compiler. Both are exact, and this one would write files and start a program.
        for name in ("nnf", "ddnnf"):
            problog._evaluatables[name] = problog.get_evaluatable("sdd")
        if not self.limits.allow_python:  # A program's own Python needs these as they are, and could undo it anyway.
            self._keep_databases_unchanged()
            sys.addaudithook(self._audit)

    def _check_reading(self, path: Path) -> None:
        if not _within(path, self.readable):
            real = Path(os.path.realpath(path))
            self._refuse(f"read {real}, which is outside its folder. Allow that with --allow-read {real.parent}.")

    def _consulted(self, file: str, **settings: Any) -> Any:
        path = Path(file)
        self._check_reading(path)
        bundled = _within(path, self.libraries)
        if bundled and not path.is_file():
            names = (other.stem for folder in self.libraries for other in folder.glob("*.p[ly]"))
            self.stop(f"{self._asked_at}: ProbLog has no library {path.name!r}.{near_match(path.name, names)}")
        try:
            text = path.read_text(encoding="utf-8") if bundled else read_text(path)
        except KanlpError as error:
            raise KanlpError(f"{self._asked_at}: {error}") from None
        return self.parse(text, file, **settings)

    def _keep_databases_unchanged(self) -> None:
        connect = sqlite3.connect

        def read_only(file: str) -> sqlite3.Connection:
            if Path(file).parent == _MEMORY:
                connection = connect(":memory:")
            else:
                self._check_reading(path := Path(file))
                log = Path(f"{path.resolve()}-wal")
                if log.is_file() and log.stat().st_size:
                    self.stop(f"{file}: this database has changes in {log.name}. Close the program that has it open.")
                # Unless it is immutable, even a database that is only read can get files beside it.
                connection = connect(f"{path.resolve().as_uri()}?mode=ro&immutable=1", uri=True)
            connection.execute("PRAGMA temp_store = MEMORY")
            # library(db) pastes names into its SQL, and ATTACH would open any file.
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
            )
            return connection

        vars(sqlite3)["connect"], vars(tempfile)["mkdtemp"] = read_only, lambda: str(_MEMORY)

    def _audit(self, event: str, args: tuple[Any, ...]) -> None:
        """The last resort, for parts of ProbLog that use temporary files or other programs."""
        if event in _ACTIONS or (event == "open" and args[2] & _WRITING):
            self._asked_at = self.file or ""
            self._refuse("write a file or start another program. If you trust it, allow that with --allow-python.")

    def _refuse(self, action: str) -> NoReturn:
        self.stop(f"{self._asked_at or 'ProbLog stopped'}: the program asks to {action}")


def _within(path: Path, folders: list[Path]) -> bool:
    """Whether it lies in one of the folders once every link and `..` is followed."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(folder) for folder in folders)
