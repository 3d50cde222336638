"""How many known formulas the search recovers from tables of their values.

    python benchmarks/formulas.py DATA [--noise 0.01] [--jobs 2]   the Feynman table, in DATA/tables
    python benchmarks/formulas.py                                  formulas.tsv, model-written, for development

The search sees only the table. Whether it is right is decided here, on fresh points from a wider box.
"""

import argparse
import csv
import statistics
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sympy
from measure import row, table
from scipy.optimize import least_squares

from kanlp.science.formulas.search import find_formulas

WIDER = 0.25  # The share of its width, or of its ends if it is positive, by which the box grows on each side.
SPELLINGS = {"arcsin": sympy.asin, "arccos": sympy.acos, "ln": sympy.log}


class Law(NamedTuple):
    name: str
    text: str
    ranges: list[tuple[str, float, float]]

    def expression(self):
        names = {name: sympy.Symbol(f"x{i}") for i, (name, _, _) in enumerate(self.ranges)}
        return sympy.parse_expr(self.text, SPELLINGS | names)

    def points(self, rows, random, wider=0):
        low, high = np.array([limits for _, *limits in self.ranges]).T
        low, high = np.where(low > 0, low * (1 - wider), low - wider * (high - low)), high + wider * (high - low)
        return random.uniform(low, high, (rows, len(low)))


class Outcome(NamedTuple):
    name: str
    formula: str
    exact: bool
    right: bool
    route: str
    wall: float
    cpu: float


def development():
    with Path(__file__).with_suffix(".tsv").open() as file:
        for line in csv.DictReader(file, delimiter="\t"):
            ranges = [part.split() for part in line["ranges"].split(",")]
            yield Law(line["name"], line["formula"], [(name, float(low), float(high)) for name, low, high in ranges])


def feynman(data):
    with (data / "tables" / "feynman.csv").open(encoding="utf-8-sig") as file:
        for line in csv.DictReader(file):
            used = [f"v{i}_" for i in range(1, 11) if line[f"v{i}_name"]]
            if line["Formula"]:
                ranges = [(line[v + "name"], float(line[v + "low"]), float(line[v + "high"])) for v in used]
                yield Law(line["Filename"], line["Formula"], ranges)


def function(expression, width, holes=()):
    compute = sympy.lambdify([*sympy.symbols(f"x:{width}"), *holes], expression, "numpy")
    return lambda x, *values: compute(*x.T, *values) + np.zeros(len(x))


def is_right(found, law, random, refit):
    """Whether it agrees with the law to 1e-9 wherever that is defined in a wider box, its decimals refitted or not."""
    width = len(law.ranges)
    truth, numbers = (
        function(law.expression(), width),
        sorted(n for n in found.atoms(sympy.Number) if refit and (n.is_Float or abs(n) > 100)),
    )
    holes = [sympy.Dummy() for _ in numbers]
    compute = function(found.xreplace(dict(zip(numbers, holes, strict=True))), width, holes)
    values = np.array(numbers, dtype=float)

    def misses(x, values):
        y = truth(x)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        return np.nan_to_num((compute(x, *values) - y) / (abs(y) + np.median(abs(y))), nan=1, posinf=1, neginf=1)

    if numbers:
        x = law.points(500, random)
        tight = {"xtol": 1e-15, "ftol": 1e-15, "gtol": None, "max_nfev": 60}
        changes = least_squares(lambda k: misses(x, values * k), np.ones(len(values)), **tight).x
        if not ((changes > 0.5) & (changes < 2)).all():  # A spare term that is refitted to nothing is still a mistake.
            return False
        values = values * changes
    # A few points lie so near a pole that two ways of writing one formula round differently.
    return bool(np.quantile(abs(misses(law.points(2000, random, WIDER), values)), 0.995) < 1e-9)


def attempt(law, options):
    random = np.random.default_rng([options.seed, *law.name.encode()])
    x = law.points(options.rows, random)
    y = function(law.expression(), x.shape[1])(x)
    y = y + options.noise * np.sqrt(np.mean(y**2)) * random.normal(size=len(y))
    if options.digits:
        x, y = (np.char.mod(f"%.{options.digits}g", values).astype(float) for values in (x, y))
    wall, cpu = time.perf_counter(), time.process_time()
    formulas = find_formulas(x, y, seconds=options.seconds, seed=options.seed)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    chosen = next(formula for formula in formulas if formula.chosen)
    with np.errstate(all="ignore"):
        right = is_right(sympy.parse_expr(str(chosen.expression)), law, random, options.noise or options.digits)
    named = chosen.expression.xreplace({sympy.Symbol(f"x{i}"): sympy.Symbol(r[0]) for i, r in enumerate(law.ranges)})
    return Outcome(law.name, str(named), chosen.exact, right, chosen.route, wall, cpu)


def summarise(outcomes, options):
    recovered = [one for one in outcomes if one.right and (one.exact or options.noise)]
    walls = [one.wall for one in outcomes]
    title = f"{options.rows:,} rows, " + (f"{options.noise:.0%} noise" if options.noise else "no noise")
    table(title, "formulas", "recovered", "wrong, called exact", "median s", "within 3 s", "longest s", "all, CPU s")
    wrong, quick = sum(one.exact and not one.right for one in outcomes), sum(one.wall <= 3 for one in recovered)
    cpu = sum(one.cpu for one in outcomes)
    row(
        len(outcomes),
        len(recovered),
        wrong,
        f"{statistics.median(walls):.1f}",
        quick,
        f"{max(walls):.1f}",
        f"{cpu:.0f}",
    )
    table("Recovered, by route", "route", "formulas")
    for route, count in Counter(one.route for one in recovered).most_common():
        row(route, count)
    curves = sum("KAN edge" in one.route and "grown" not in one.route for one in recovered)
    print(f"\nRead off a KAN's curved edges, with no growing afterwards: {curves}.")
    print("\nMissed:", ", ".join(one.name for one in outcomes if one not in recovered) or "none")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--noise", type=float, default=0, help="Gaussian, as a share of y's root mean square")
    parser.add_argument("--digits", type=int, help="round the table to this many significant digits")
    parser.add_argument("--rows", type=int, default=2000)
    parser.add_argument("--seconds", type=float, default=25)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--each", action="store_true", help="print a row for each formula")
    options = parser.parse_args()
    laws = feynman(options.data) if options.data else development()
    laws = [law for law in laws if not options.only or law.name in options.only]
    find_formulas(np.arange(1.0, 21)[:, None], np.arange(1.0, 21))  # Fills Numba's cache.
    if options.each:
        table("Each formula", "name", "exact", "right", "CPU s", "route", "found")
    outcomes = []
    with ProcessPoolExecutor(options.jobs) as workers:
        for one in workers.map(partial(attempt, options=options), laws):
            outcomes.append(one)
            if options.each:
                row(one.name, one.exact, one.right, f"{one.cpu:.1f}", one.route, f"`{one.formula}`")
    summarise(outcomes, options)


if __name__ == "__main__":
    main()
