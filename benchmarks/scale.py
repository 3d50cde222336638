"""Large graphs, as the tables of docs/scale.md: FB15k-237, and generated graphs with planted rules."""

import argparse
import re
import statistics
import tempfile
from pathlib import Path

import planted
from measure import evaluate, kanlp, learn, row, split, table, warm_up

PARTS = ("default", "valid", "time", "memory", "planted")


def costs(run):
    return f"{run.wall:.0f}", f"{run.cpu:.0f}", f"{run.gigabytes:.2f}"


def freebase(folder, parts, work):
    options = {
        "default": (),
        "valid": ("--valid", split(folder, "valid")),
        "time": ("--time", 31, "--jobs", 1),
        "memory": ("--memory", 1),
    }
    table("FB15k-237", "options", "MRR", "Hits@1", "Hits@10", "clauses", "wall s", "CPU s", "GB")
    for words in (options[part] for part in parts):
        run, clauses = learn(folder, work / "freebase", *words)
        found, _ = evaluate(folder, work / "freebase")
        shown = " ".join(word.name if isinstance(word, Path) else str(word) for word in words)
        shares = (f"{found[name]:.3f}" for name in ("mrr", "hits_at_1", "hits_at_10"))
        row(f"`{shown}`" if words else "none", *shares, f"{clauses:,}", *costs(run))


def errors(model):
    """How far each planted rule's probability is from that of the clause with its atoms, or from 0 without one."""
    shown = kanlp("show", model, "--json").objects()
    learned = {re.sub(r", \w \\= \w", "", rule["rule"]): rule["probability"] for rule in shown if not rule["exception"]}
    for target, rules in planted.RULES.items():
        for chain, probability in rules:
            stops = ["X", *"ABCD"[: len(chain) - 1], "Y"]
            hops = zip(chain, stops, stops[1:], strict=False)
            body = ", ".join(f"{r[1:]}({b}, {a})" if r.startswith("~") else f"{r}({a}, {b})" for r, a, b in hops)
            yield abs(learned.get(f"{target}(X, Y) :- {body}.", 0) - probability)


def generated(sizes, memory, seed, work):
    table("Planted rules", "facts", "options", "largest error", "wall s", "CPU s", "GB", "query s")
    for size in sizes:
        facts = planted.write(work / "facts.tsv", size, seed)
        for words in [(), ("--memory", memory)][: 1 + (size == max(sizes))]:
            run = kanlp("learn", work / "facts.tsv", "-o", work / "planted", *words)
            goals = "t1(e1, Y)", "t2(X, e2)", "t3(e3, Y)", "t4(X, e4)", "a(e5, Y)"
            walls = [kanlp("query", work / "planted", goal).wall for goal in goals]
            shown = "`{} {}`".format(*words) if words else "none"
            query = f"{statistics.median(walls):.2f} ({max(walls):.2f})"
            row(f"{facts:,}", shown, f"{max(errors(work / 'planted')):.3f}", *costs(run), query)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with one folder for each graph")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--memory", type=float, default=3.2, help="GB for a second run on the largest generated graph")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        warm_up(given.data / "umls", work / "warm")
        if parts := [part for part in given.parts if part != "planted"]:
            freebase(given.data / "fb15k-237", parts, work)
        if "planted" in given.parts:
            generated(given.sizes, given.memory, given.seed, work)


if __name__ == "__main__":
    main()
