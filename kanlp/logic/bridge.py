"""Run a program in stock ProbLog, in a child process with a budget of time and memory.

ProbLog can run for a day, PySDD ends the process when memory runs out, and importing ProbLog changes
the recursion limit and PATH. The other end of the bridge is `kanlp.logic.stock.child`.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from kanlp.errors import KanlpError
from kanlp.fields import option
from kanlp.files.terminal import visible
from kanlp.logic.clauses import Atom

#: The most seconds or GB that can be asked for. The system's own counters overflow not far above it.
_MOST = 1_000_000
#: Starts a line on which the child says what it is working on.
BLAME = "kanlp is at "


class OverBudget(KanlpError):
    """The child was stopped, so it is no use to try again in another way."""


@dataclass(frozen=True)
class Limits:
    """What one run of ProbLog may use and do. The query command reads its options from here."""

    time: float = option(60.0, float, "Seconds that ProbLog may take.")
    memory: float = option(4.0, float, "GB of memory that ProbLog may take.")
    allow_python: bool = option(False, bool, "Let a ProbLog program run Python files, which can do all that you can.")
    allow_read: Sequence[str | os.PathLike[str]] = option(
        (), Path, "A folder that a ProbLog program may read besides its own. Can be repeated."
    )

    def __post_init__(self) -> None:
        for name, value in (("time", self.time), ("memory", self.memory)):
            if not isinstance(value, Real) or not 0 < value <= _MOST:
                raise KanlpError(f"{name} must be a number above 0 and up to {_MOST:,}, not {value!r}.")
        if not isinstance(self.allow_python, bool):
            raise KanlpError(f"allow_python must be True or False, not {self.allow_python!r}.")
        folders = (self.allow_read,) if isinstance(self.allow_read, str | os.PathLike) else self.allow_read or ()
        object.__setattr__(self, "allow_read", folders)
        for folder in self.allow_read:
            if not Path(folder).exists():
                raise KanlpError(f"{folder}: there is no such folder to allow reading in.")


_LIMITS: ContextVar[Limits] = ContextVar("limits")


@contextmanager
def limited(settings: dict[str, Any]) -> Iterator[None]:
    """Remove the limits from a call's settings, and hold every run of ProbLog inside the block to them."""
    given = {limit.name: settings.pop(limit.name) for limit in fields(Limits) if limit.name in settings}
    token = _LIMITS.set(replace(_LIMITS.get(Limits()), **given))
    try:
        yield
    finally:
        _LIMITS.reset(token)


class Job(NamedTuple):
    text: str
    #: The program's file. Text without one may read only ProbLog's libraries.
    file: str | None = None
    #: As a user types them. None asks the program's own queries.
    goals: list[str] | None = None
    #: Whether to list the program's predicates and constants too.
    words: bool = False


class Instance(NamedTuple):
    """A goal with its variables filled in. A name is in the user's spelling, and a compound term is its text."""

    text: str
    name: str
    args: list[str]
    bindings: dict[str, str]
    probability: float
    ground: bool
    #: Whether it says nothing but facts that the program states.
    known: bool


class Outcome(NamedTuple):
    goal: str
    variables: list[str]
    instances: list[Instance]
    #: Why the goal could not be asked, or what may be wrong with it.
    remark: str | None = None
    #: "unknown" for a name that the program lacks, "malformed" for bad syntax, or None if it was asked.
    fault: str | None = None


class Reply(NamedTuple):
    outcomes: list[Outcome]
    #: What the program printed. It is not yet safe for a terminal.
    output: str
    predicates: list[str]
    constants: list[str]


def ask_problog(job: Job) -> Reply:
    """One child process answers all goals of the job."""
    reply = run_child("kanlp.logic.stock.child", job)
    outcomes = [Outcome(goal, names, [Instance(*x) for x in found], *rest) for goal, names, found, *rest in reply[0]]
    return Reply(outcomes, *reply[1:])


def run_child(module: str, job: Job) -> Any:
    """The reply of a module that calls `serve`."""
    limits, where = _LIMITS.get(Limits()), f"{job.file}: " if job.file else ""
    request = {"job": job, "limits": vars(limits) | {"allow_read": [str(Path(x)) for x in limits.allow_read]}}
    # -P keeps the working folder, which may be someone else's, out of the import path. -B writes no bytecode.
    command = [sys.executable, "-P", "-B", "-X", "utf8", "-m", module]
    try:
        child = subprocess.run(
            command, input=json.dumps(request).encode(), capture_output=True, timeout=limits.time, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise OverBudget(
            f"{where}ProbLog did not finish in {limits.time:g} s.{_blamed(error.stderr)[0]} Give it longer with "
            "--time, or look for a recursion that never ends."
        ) from None
    if child.returncode or not child.stdout:
        blame, rest = _blamed(child.stderr)
        raise OverBudget(where + _cause_of_death(rest, limits) + blame)
    reply = json.loads(child.stdout)
    if isinstance(reply, str):
        raise KanlpError(visible(reply))
    return reply


def _blamed(stderr: bytes | None) -> tuple[str, str]:
    """A sentence on the predicate that the child named last, if any, and what else it wrote."""
    lines = (stderr or b"").decode(errors="replace").split("\n")
    named = [line.removeprefix(BLAME) for line in lines if line.startswith(BLAME)]
    rest = "\n".join(line for line in lines if not line.startswith(BLAME))
    return "".join(f" It was busy with {visible(name)}." for name in named[-1:]), rest


def run_problog(text: str, seconds: float | None = None) -> dict[Atom, float]:
    """The probability of each ground answer to the program's queries."""
    with limited({} if seconds is None else {"time": seconds}):
        found = (x for outcome in ask_problog(Job(text)).outcomes for x in outcome.instances)
    return {Atom(x.name, tuple(x.args)): x.probability for x in found if x.ground}


def _cause_of_death(stderr: str, limits: Limits) -> str:
    last = stderr.strip().rpartition("\n")[2]
    if last and not any(word in stderr for word in ("MemoryError", "alloc")):
        return f"ProbLog stopped: {visible(last[:200])}"
    sure = "" if last else "stopped, most likely because it "
    return f"ProbLog {sure}needs more than {limits.memory:g} GB. Give it more with --memory."
