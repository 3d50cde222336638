"""Every parser written here gives a result or a KanlpError, whatever the text."""

import operator
from contextlib import suppress
from datetime import date

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import kanlp
from kanlp import KanlpError
from kanlp.files.dates import days, read_date
from kanlp.files.reading import Reading
from kanlp.logic.background import read_background
from kanlp.logic.examples import read_examples
from kanlp.logic.facts import read_facts
from kanlp.science.expressions import compiled, parse
from kanlp.science.pde.problem import read_problem
from kanlp.science.rows import numbers, read_rows
from tests.conftest import ROOT

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)
PROLOG = [
    "p(a,b).",
    "q(X) :- p(X,Y)",
    "pos(q(a)).",
    "neg(",
    "0.5::",
    "\\+",
    ":-",
    "X",
    "a",
    "1e5",
    "'é b'",
    "is",
    "\\=",
]
PROLOG += [*"()[],.;'\"%\\\n -+|_", ". ", "/*", "disrupts(", "tp53_protein", ">="]
TABLE = ["a", "b", "1,5", "2.5", "x y", "NA", "01/02/2024", "12%", "subject", "relation", "1e999", *'\t\t,,;|"#\n\n\n ']
MATHS = ["u", "u_x", "u_xx", "x", "2", "1e9", "pi", "sin(", "diff(", "**", "laplace(", "lambda", *"()+-*/^,='= .[_"]


def texts(pieces):
    return st.lists(st.sampled_from(pieces), max_size=25).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("parsers")


@seeded
@given(texts(PROLOG))
def test_prolog(folder, mutations, text):
    (file := folder / "data.pl").write_text(text, encoding="utf-8")
    with suppress(KanlpError):
        background = read_background(file)
        assert all(len(row) == background.arities[p] for p, rows in background.facts.relations.items() for row in rows)
    with suppress(KanlpError):
        examples = read_examples(file, Reading(), [])
        assert examples.positive or examples.negative
    for ask in (lambda: mutations.query(text), lambda: mutations.with_text(text).query("disrupts(X, Y)")):
        with suppress(KanlpError):
            assert all(0 < answer.probability <= 1 for answer in ask())


@seeded
@given(texts(TABLE))
def test_tables(folder, text):
    (file := folder / "data.csv").write_text(text, encoding="utf-8")
    with suppress(KanlpError):
        assert all(cell for rows in read_facts(file).relations.values() for row in rows for cell in row)
    with suppress(KanlpError):
        records = read_rows(file, Reading())
        assert all(len(numbers(records, heading, Reading())) == len(records) for heading in records.columns)


@seeded
@given(texts(MATHS), texts(MATHS))
def test_equations(left, right):
    with suppress(KanlpError):
        assert isinstance(parse(left, {"x": sympy.Symbol("x")}, "here"), sympy.Expr)
    with suppress(KanlpError):
        read_problem(
            {"equation": f"u_xx + {left} = 0", "domain": {"x": [0, 1]}, "conditions": {"boundary": f"u = {right}"}},
            Reading(),
        )


@seeded
@given(texts(["fly", "swim", "0.5", "nan", "-1", "30%", *":,, /"]))
def test_blends(text):
    with suppress(KanlpError):
        found = kanlp.load(ROOT / "tests" / "saved" / "profiles").profile("water", at=text, kind="noun")
        assert all(min(found.values) - 1e-6 <= value <= max(found.values) + 1e-6 for value in found.blends.values())


def joined(parts):
    (left, a), (sign, compute), (right, b) = parts
    return f"({left} {sign} {right})", compute(a, b)


SIGNS = st.sampled_from([("+", operator.add), ("\N{MINUS SIGN}", operator.sub), ("*", operator.mul)])
LEAVES = st.sampled_from([("x", 1.5), ("x^2", 2.25), ("-x**2", -2.25), ("2/4", 0.5), ("1e-1", 0.1), ("abs(-x)", 1.5)])


@seeded
@given(st.recursive(LEAVES, lambda inner: st.tuples(inner, SIGNS, inner).map(joined), max_leaves=8))
def test_a_formula_has_the_value_that_python_gives_its_parts(pair):
    x = sympy.Symbol("x")
    assert compiled(parse(pair[0], {"x": x}, "here"), [x])(1.5) == pytest.approx(pair[1], abs=1e-9)


@seeded
@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%B %d, %Y"]))
def test_a_date_is_read_back(day, form):
    assert days(read_date(f"{day:{form}}", "dmy")) == (day - date(1970, 1, 1)).days
