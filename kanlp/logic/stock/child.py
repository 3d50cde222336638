"""The child's end of the bridge: one job comes on standard input, and one reply goes back."""

import io
import json
import math
import os
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from kanlp.logic.bridge import Job, Limits, Reply
from kanlp.logic.stock.faults import describe
from kanlp.logic.stock.guards import Guard
from kanlp.logic.stock.inference import Inference

#: How many characters of what a program prints are passed on.
MOST_OUTPUT = 10_000


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        room = MOST_OUTPUT - self.tell()
        if room >= 0:
            super().write(text if len(text) <= room else text[:room] + " ...")
        return len(text)


_OUTPUT = _Output()


def _answer(job: Job, guard: Guard) -> Reply:
    inference = Inference(job, guard)
    outcomes = inference.answer(job.goals)
    predicates, constants = inference.words() if job.words else ([], [])
    return Reply(outcomes, _OUTPUT.getvalue(), predicates, constants)


def serve(work: Callable[[Job, Guard], Any]) -> None:
    request = json.load(sys.stdin)
    job, limits = Job(*request["job"]), Limits(**request["limits"])
    # The reply gets a descriptor of its own, so that nothing that is printed can mix with it.
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    sys.stdout = sys.stderr = _OUTPUT
    warnings.simplefilter("ignore")  # ProbLog warns at each ==, with a line of its own source.

    def finish(reply: Any) -> NoReturn:
        """Leaves at once: try_call would swallow an exception, and freeing a large formula takes long."""
        channel.write(json.dumps(reply))
        channel.flush()
        os._exit(0)

    guard = Guard(job.file, limits, finish)
    guard.install()
    _keep_to(limits)
    try:
        finish(work(job, guard))
    except MemoryError:
        os.write(2, b"MemoryError")
        os._exit(1)
    except Exception as error:  # Bad programs also end in Python's own errors, deep inside ProbLog.
        finish(describe(error, guard))


def _keep_to(limits: Limits) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The parent keeps the time. The limit on CPU time ends a child whose parent was killed.
    bounds = {resource.RLIMIT_CPU: math.ceil(limits.time) + 5, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        bounds[resource.RLIMIT_DATA] = int(limits.memory * 2**30)
    for kind, most in bounds.items():
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    serve(_answer)
