"""Run a program in stock ProbLog, in a child process with a budget of time and memory.

ProbLog can run for a day, PySDD ends the process when memory runs out, and importing ProbLog changes
the recursion limit and PATH. Only text that we printed ourselves comes here: ProbLog's own
built-ins can run code.
"""

import json
import subprocess
import sys

from kanlp.errors import KanlpError
from kanlp.logic.clauses import Atom
from kanlp.logic.names import unspell

SECONDS = 60
MEMORY = 4 << 30


def run_problog(text: str, seconds: float = SECONDS) -> dict[Atom, float]:
    """The probability of each ground answer to the program's queries."""
    # -P keeps the working folder, which may be someone else's, out of the import path.
    command = [sys.executable, "-P", "-m", __name__]
    try:
        child = subprocess.run(command, input=text.encode(), capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise KanlpError(f"ProbLog did not finish in {seconds:g} s.") from None
    if child.returncode:
        last = child.stderr.decode(errors="replace").strip().splitlines()[-1:]
        raise KanlpError(f"ProbLog stopped: {last[0] if last else f'it needs more than {MEMORY >> 30} GB'}")
    return {Atom(_name(name), tuple(map(_name, args))): p for name, args, p in json.loads(child.stdout)}


def _name(spelled: str) -> str:
    return unspell(spelled[1:-1]) if spelled.startswith("'") else spelled


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    from problog import get_evaluatable
    from problog.program import PrologString

    results = get_evaluatable().create_from(PrologString(sys.stdin.buffer.read().decode())).evaluate()
    rows = [(str(term.functor), list(map(str, term.args)), p) for term, p in results.items() if term.is_ground()]
    json.dump(rows, sys.stdout)


if __name__ == "__main__":
    _serve()
