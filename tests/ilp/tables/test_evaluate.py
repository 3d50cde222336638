import pytest
from sklearn import metrics

from kanlp.files.reading import Reading
from kanlp.ilp.tables.evaluate import evaluate_table

RULES = "0.9::outcome(X,b) :- x(X,A), A > 4.\n0.6::outcome(X,a) :- x(X,A), A < 3.\n"


def evaluate(program, table):
    return evaluate_table(program._book, program._contents.schema, table, Reading())


def test_two_classes(program_of, write):
    table = write("t.csv", "x,outcome 2,a 2,a 3,b 4,a 5,a 6,b 7,B 8,a 9,")
    found, truth = evaluate(program_of(table, RULES), table), [0, 0, 1, 0, 0, 1, 1, 0]
    assert (found.rows, found.positive) == (8, "b")
    assert (found.accuracy, found.precision, found.recall) == pytest.approx((5 / 8, 2 / 4, 2 / 3))
    assert found.auc == pytest.approx(metrics.roc_auc_score(truth, [0, 0, 1, 1, 2, 2, 2, 2]))


def test_several_classes_are_averaged(program_of, write):
    table = write("t.csv", "x,outcome 2,a 2,a 3,c 4,a 5,c 6,b 7,b")
    found = evaluate(program_of(table, RULES), table)
    expected = metrics.precision_recall_fscore_support(
        list("aacacbb"), list("aaaabbb"), average="macro", zero_division=0
    )
    assert (found.precision, found.recall) == pytest.approx(expected[:2])
    assert "means over the classes" in str(found)
