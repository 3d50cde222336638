"""Quality, size, time and agreement with ProbLog on public graphs, as the tables of docs/benchmarks.md."""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

from measure import evaluate, kanlp, learn, row, split, table, warm_up

from kanlp import load
from kanlp.files.text import read_text
from kanlp.logic.bridge import run_problog
from kanlp.logic.names import quote

# AnyBURL 23-1 on one thread, at the better of 10 s and 60 s: MRR, rules, CPU seconds. It is not run here.
ANYBURL = {
    "kinship": (0.677, 428_000, 13.5),
    "umls": (0.954, 261_000, 13.6),
    "wn18rr": (0.488, 33_000, 62),
    "codex-s": (0.440, 157_000, 12.6),
}
GROUND_GOALS, OPEN_GOALS = 200, 100
# A batch in which starting Python and Numba, half a second, no longer takes most of our time.
LARGE_BATCH = 3000
# With more entities than this, ProbLog takes too long over a large batch or open goals.
SMALL = 1000
REGIONS = ("africa", "americas", "asia", "europe", "oceania")
SEEDS = range(5)
PARTS = ("quality", "time", "start", "problog", "countries")


def quality(folders, work):
    table(
        "Default settings",
        "graph",
        "MRR",
        "Hits@1",
        "Hits@10",
        "popularity MRR",
        "clauses",
        "CPU s",
        "wall s",
        "GB",
        "AnyBURL: MRR, rules, CPU s",
    )
    for folder in folders:
        learned, clauses = learn(folder, work / folder.name)
        ours, popularity = evaluate(folder, work / folder.name)
        shares = (f"{share:.3f}" for share in (ours["mrr"], ours["hits_at_1"], ours["hits_at_10"], popularity["mrr"]))
        peer = "{:.3f}, {:,}, {}".format(*ANYBURL[folder.name]) if folder.name in ANYBURL else ""
        row(
            folder.name,
            *shares,
            f"{clauses:,}",
            f"{learned.cpu:.1f}",
            f"{learned.wall:.1f}",
            f"{learned.gigabytes:.2f}",
            peer,
        )


def time_limits(folders, work):
    table("Half of AnyBURL's time, on one core", "graph", "--time", "wall s", "CPU s", "MRR", "AnyBURL's MRR")
    for folder in (folder for folder in folders if folder.name in ANYBURL):
        mrr, _, seconds = ANYBURL[folder.name]
        limit = int(seconds / 2)
        learned, _ = learn(folder, work / "limited", "--time", limit, "--jobs", 1)
        ours, _ = evaluate(folder, work / "limited")
        row(folder.name, limit, f"{learned.wall:.1f}", f"{learned.cpu:.1f}", f"{ours['mrr']:.3f}", f"{mrr:.3f}")


def start_up(folders, work):
    def median(*words):
        return f"{statistics.median(kanlp(*words).wall for _ in range(5)):.2f}"

    table("Whole processes, wall seconds, median of 5", "graph", "--help", "query", "query --why", "show", "export")
    for folder in folders:
        model, facts = work / folder.name, triples(folder, "test")
        commonest = statistics.mode(relation for _, relation, _ in facts)
        subject = next(subject for subject, relation, _ in triples(folder, "train") if relation == commonest)
        goal = atom(commonest, quote(subject), "X")
        commands = (
            ["--help"],
            ["query", model, goal],
            ["query", model, goal, "--why"],
            ["show", model],
            ["export", model],
        )
        row(folder.name, *(median(*words) for words in commands))


def against_problog(folders, work):
    table(
        "The export in stock ProbLog",
        "graph",
        "goals",
        "answers",
        "largest difference",
        "ProbLog s",
        "kanlp s",
        "ratio",
    )
    for folder in folders:
        model, rng = work / folder.name, random.Random(0)
        names = sorted({name for subject, _, target in triples(folder, "train") for name in (subject, target)})
        known = set(names)
        facts = [fact for fact in triples(folder, "test") if known.issuperset(fact[::2])]
        facts = rng.choices(facts, k=LARGE_BATCH)
        # Half are test facts, and half have another test fact's object.
        ground = [
            atom(r, quote(s), quote(o if i % 2 else rng.choice([f[2] for f in facts if f[1] == r])))
            for i, (s, r, o) in enumerate(facts)
        ]
        compare(folder.name, f"{GROUND_GOALS} ground", model, ground[:GROUND_GOALS], work)
        if len(names) <= SMALL:
            compare(folder.name, f"{LARGE_BATCH:,} ground", model, ground, work)
            opened = [
                atom(r, *((quote(s), "X") if i % 2 else ("X", quote(o))))
                for i, (s, r, o) in enumerate(facts[:OPEN_GOALS])
            ]
            compare(folder.name, f"{OPEN_GOALS} open", model, opened, work)


def compare(name, kind, model, goals, work):
    """Both sides are whole processes that read the program and answer all goals."""
    (work / "goals.txt").write_text("\n".join(goals), encoding="utf-8")
    answered = kanlp("query", model, "--file", work / "goals.txt", "--top", 0, "--json")
    ours = {
        (result["goal"].partition("(")[0], *a["args"]): a["probability"]
        for result in answered.objects()
        for a in result["answers"]
    }
    text = load(model).export(queries=goals)
    start = time.perf_counter()
    theirs = {(quote(found.name), *found.args): p for found, p in run_problog(text, seconds=7200).items()}
    seconds = time.perf_counter() - start
    difference = max(abs(ours.get(key, 0) - theirs.get(key, 0)) for key in ours.keys() | theirs.keys())
    row(
        name,
        kind,
        len(ours),
        f"{difference:.0e}",
        f"{seconds:.0f}",
        f"{answered.wall:.2f}",
        f"{seconds / answered.wall:.0f}",
    )


def countries(data, work):
    table(f"Countries: Hits@1 for the region, mean and range of {len(SEEDS)} seeds", "graph", "validation", "test")
    for folder in sorted(data.glob("countries_s*")):
        hits = {"valid": [], "test": []}
        for seed in SEEDS:
            learn(folder, work / folder.name, "--seed", seed)
            program = load(work / folder.name)
            for name, found in hits.items():
                found.append(statistics.mean(region_credit(program, *fact) for fact in triples(folder, name)))
        row(folder.name, *(f"{statistics.mean(h):.2f} ({min(h):.2f} to {max(h):.2f})" for h in hits.values()))


def region_credit(program, country, relation, region):
    """The regions that tie for first place share the credit, as do all five if there is no answer."""
    (result,) = program.query_all([atom(relation, quote(country), "Y")], top=0)
    found = {answer.args[1]: answer.probability for answer in result.answers}
    best = max(found.get(name, 0) for name in REGIONS)
    leaders = [name for name in REGIONS if found.get(name, 0) == best]
    return (region in leaders) / len(leaders)


def triples(folder, name):
    return [tuple(line.split("\t")) for line in read_text(split(folder, name)).splitlines()]


def atom(relation, *args):
    return f"{quote(relation)}({', '.join(args)})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with one folder for each graph")
    parser.add_argument("--graphs", nargs="+", default=list(ANYBURL))
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    folders = [arguments.data / name for name in arguments.graphs]
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        if set(arguments.parts) != {"countries"}:
            warm_up(folders[0], work / "warm")
            quality(folders, work)  # also learns the models that the next three parts use
        for name, part in (("time", time_limits), ("start", start_up), ("problog", against_problog)):
            if name in arguments.parts:
                part(folders, work)
        if "countries" in arguments.parts:
            countries(arguments.data, work)


if __name__ == "__main__":
    main()
