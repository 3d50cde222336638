import re
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

# The benchmarks are scripts, and import each other by their plain names.
sys.path.append(str(ROOT / "benchmarks"))

PREAMBLE = ":- style_check(-singleton), style_check(-discontiguous), style_check(-no_effect), op(700, xfx, ::).\n"
# A literal that is cut may leave a comparison with an unbound variable.
CHECK = "fits :- catch((forall(pos(A), A), \\+ (neg(A), A)), error(instantiation_error, _), fail).\n"


def cut_down(program):
    """The program without one clause, or without one literal of a body that has others."""
    rules = [re.split(" :- |, ", rule) for rule in program[:-1].split(". ")]
    for i, rule in enumerate(rules):
        for changed in ([], *([rule[:j] + rule[j + 1 :]] for j in range(1, len(rule)) if len(rule) > 2)):
            yield " ".join(f"{head} :- {', '.join(body)}." for head, *body in rules[:i] + changed + rules[i + 1 :])


def heads(program):
    return {name: args.count(",") + 1 for name, args in re.findall(r"(\w+)\(([^)]*)\) :-", program)}


def tables(program):
    """Left recursion and cycles need tables. `dynamic` lets a predicate have no clauses."""
    return "".join(f":- table {name}/{n}.\n:- dynamic {name}/{n}.\n" for name, n in heads(program).items())


@pytest.fixture
def fitting(tmp_path):
    """Those of a program and, if asked, its cut-down forms that give exactly a world's labels in SWI-Prolog."""
    if not shutil.which("swipl"):
        pytest.skip("SWI-Prolog is not installed")

    def run(program, world, cut=False):
        assert world.positive and world.negative
        background, examples = (file.read_text(encoding="utf-8") for file in world.write(tmp_path))
        variants = [program, *(cut_down(program) if cut else ())]
        own = re.compile(rf"\b({'|'.join(heads(program))}|pos|neg|fits)\b")
        copies = (own.sub(rf"\1_{i}", f"{tables(program)}{each}\n{examples}{CHECK}") for i, each in enumerate(variants))
        file = tmp_path / "program.pl"
        file.write_text(PREAMBLE + tables(background) + background + "".join(copies), encoding="utf-8")
        goal = f"forall((between(0, {len(variants) - 1}, I), atom_concat(fits_, I, F), F), writeln(I))"
        done = subprocess.run(["swipl", "-q", "-g", goal, "-t", "halt", file], capture_output=True, timeout=60)
        assert not done.returncode and not done.stderr, done.stderr.decode()
        return [variants[int(i)] for i in done.stdout.split()]

    return run
