import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kanlp.errors import KanlpError
from kanlp.files.tables import read_rows


def cells(text):
    return [row for _, row in read_rows(text, "t", 3)]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.lists(st.lists(st.text("a1é\"',;|\t \\", min_size=1).map(str.strip).filter(bool), min_size=3, max_size=3)),
    st.sampled_from("\t,;|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_reads_what_the_csv_module_writes(rows, separator, quoting):
    rows = [["a", "r", "b"], *rows]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n").writerows(rows)
    assert cells(out.getvalue()) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("007,NA,1e5", [["007", "NA", "1e5"]]),
        (' a , "r, s" ,b,,\n,,\n  \n', [["a", "r, s", "b"]]),
        ("1,5;r;2,5", [["1,5", "r", "2,5"]]),
        ("Doe, J\tr\tRoe, K", [["Doe, J", "r", "Roe, K"]]),
        ("a|b,r,c|d\nx,r,y", [["a|b", "r", "c|d"], ["x", "r", "y"]]),
        ("sep=,\na|b,r,c|d", [["a|b", "r", "c|d"]]),
        ('"Tis|r|b\nc|r|12"', [['"Tis', "r", "b"], ["c", "r", '12"']]),
        ('"Tis\t12"\tb', [['"Tis', '12"', "b"]]),
        ('"Weird Al" Yankovic,r,12" single', [['"Weird Al" Yankovic', "r", '12" single']]),
        ("a\u2028b\tr\tc\x0cd", [["a\u2028b", "r", "c\x0cd"]]),
    ],
)
def test_awkward_cells(text, expected):
    assert cells(text) == expected


def test_line_numbers_count_empty_rows_and_line_breaks_in_cells():
    rows = list(read_rows('\na,r,"two\nlines"\n\nb,r,c\n', "t", 3))
    assert rows == [(2, ["a", "r", "two\nlines"]), (5, ["b", "r", "c"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tr\tb\nc\tr", "t, line 2: expected 3 cells separated by tabs, but found 2"),
        ("a,r,b\nc,r,d,e", "line 2: .* commas, but found 4"),
        ("a,r,b\nc,,d", "line 2: cell 2 of 3 is empty"),
        ("a,r,b\nc,r,", "line 2: cell 3 of 3 is empty"),
        ("My facts;;\na;r;b", "line 1: .* title"),
        ("a r b", "tabs, commas"),
        ('"a\tr\tb"', "found 1"),
        ('a,r,b\n"c,r,d\ne,r,f', "line 2: a cell opens"),
        ('a,r,b\n"c,r,d\ne",r,f', "line 2: a cell opens"),
    ],
)
def test_faults(text, message):
    with pytest.raises(KanlpError, match=message):
        cells(text)
