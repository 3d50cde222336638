"""Run kanlp as a user would, and measure the whole process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

KANLP = Path(sys.executable).with_name("kanlp")


class Run(NamedTuple):
    output: str
    wall: float
    cpu: float
    gigabytes: float

    def objects(self):
        return [json.loads(line) for line in self.output.splitlines()]


def run(*command):
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.exit(f"{command} failed:\n{errors.read()[-2000:]}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(output.read(), wall, usage.ru_utime + usage.ru_stime, peak / 1e9)


def kanlp(*words):
    return run(KANLP, *words)


def split(folder, name):
    """A graph's train, valid or test file, compressed or not."""
    return next(folder.glob(f"{name}.txt*"))


def learn(folder, model, *options):
    """The run, and how many clauses it learned."""
    learned = kanlp("learn", split(folder, "train"), "-o", model, "--json", *options)
    (summary,) = learned.objects()
    return learned, summary["rules"] + summary["exceptions"]


def evaluate(folder, model, on="test"):
    """The metrics over both directions, with the facts of all three files filtered."""
    other = "valid" if on == "test" else "test"
    (found,) = kanlp("evaluate", model, split(folder, on), "--filter", split(folder, other), "--json").objects()
    return found["program"]["both"], found["popularity"]["both"]


def warm_up(folder, model):
    """Fill Numba's cache."""
    learn(folder, model)
    evaluate(folder, model, "valid")


def table(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
