import csv
import gzip
import io
import lzma
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.files.tables import read_table, text_table


def rows(text, **options):
    return list(text_table(text, Path("t"), Reading(**options)).rows)


def cells(text, **options):
    return [row for _, row in rows(text, **options)]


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
        ("1,5;r;2,5", [["1.5", "r", "2.5"]]),
        ("Doe, J\tr\tRoe, K", [["Doe, J", "r", "Roe, K"]]),
        ("a|b,r,c|d\nx,r,y", [["a|b", "r", "c|d"], ["x", "r", "y"]]),
        ("sep=,\na|b,r,c|d", [["a|b", "r", "c|d"]]),
        ('"Tis|r|b\nc|r|12"', [['"Tis', "r", "b"], ["c", "r", '12"']]),
        ('"Tis\t12"\tb\nc\tr\td', [['"Tis', '12"', "b"], ["c", "r", "d"]]),
        ('"Weird Al" Yankovic,r,12" single', [['"Weird Al" Yankovic', "r", '12" single']]),
        ("a\u2028b\tr\tc\x0cd", [["a\u2028b", "r", "c\x0cd"]]),
    ],
)
def test_awkward_cells(text, expected):
    assert cells(text) == expected


def test_line_numbers_count_empty_rows_and_line_breaks_in_cells():
    assert rows('\na,r,"two\nlines"\n\nb,r,c\n') == [(2, ["a", "r", "two\nlines"]), (5, ["b", "r", "c"])]


@pytest.mark.parametrize("row", [["two\nlines", "r", "c"], ["b", "two\nlines", "c"], ["b", "r", "two\nlines"]])
def test_a_line_break_in_a_cell_between_tabs(row):
    table, out = [["a", "r", "b"], row, ["c", "r", "d"], ["e", "r", "f"]], io.StringIO()
    csv.writer(out, delimiter="\t", lineterminator="\n").writerows(table)
    assert cells(out.getvalue()) == table


CLEAN = "drug,dose\nPeña,1.5\n007,1234.25\nNA,3\n"
TABLE = [["drug", "dose"], ["Peña", "1.5"], ["007", "1234.25"], ["NA", "3"]]


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " | ").encode(),
        CLEAN.replace("\n", ",,\n,,,\n").encode(),
        "".join(f",{line.replace(',', ',,')}\n" for line in CLEAN.split()).encode(),
        gzip.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
    ],
)
def test_saved_another_way(tmp_path, caplog, data):
    (tmp_path / "t.csv").write_bytes(data)
    assert [row for _, row in read_table(tmp_path / "t.csv", Reading())] == TABLE
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Doses\n" + CLEAN, "line 1: passed over 'Doses', above"),
        ("Doses,\n,\n" + CLEAN, "line 1: passed over 'Doses', above"),
        ("# Exported: Monday\n# By: hand, mostly\n" + CLEAN, "and 1 more, above"),
        (CLEAN + "\nAll doses in mg\n", "line 6: passed over 'All doses in mg', below"),
        (CLEAN + "Source: a leaflet,\n", "line 5: passed over 'Source: a leaflet', below"),
        (f"```csv\n{CLEAN}```", "passed over '```', below"),
        ("drug;dose\nPeña;1,5\n007;1.234,25\nNA;3", "line 2: read 1,5 as 1.5"),
        (CLEAN.replace("ñ", "n\u0303"), "NFC"),
    ],
)
def test_what_is_passed_over_or_respelled_is_told(caplog, text, told):
    assert cells(text) == TABLE
    assert told in caplog.text


def test_group_names_and_totals(caplog):
    table = cells("Who,How much,,\nname,a,b,c\nann,1,2,x\nbob,3,4,y\nTotal,4,6,")
    assert table == [["name", "a", "b", "c"], ["ann", "1", "2", "x"], ["bob", "3", "4", "y"]]
    assert len(caplog.messages) == 2
    assert cells("Shell,3\nTotal,4") == [["Shell", "3"], ["Total", "4"]]
    assert "kept 'Total, 4'" in caplog.text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,1\nb,\nc\nd,2\ne,", [["a", "1"], ["b", ""], ["c", ""], ["d", "2"], ["e", ""]]),
        ("a,1\n\nNew York\nd,2", [["a", "1"], ["New York", ""], ["d", "2"]]),
        (",x\n0,a\n1,b", [["", "x"], ["0", "a"], ["1", "b"]]),
        ("#fff,white\n#000,black", [["#fff", "white"], ["#000", "black"]]),
        ("ann\nbob\nDoe, J", [["ann"], ["bob"], ["Doe, J"]]),
        ('"Doe, J"\n"Roe, K"', [["Doe, J"], ["Roe, K"]]),
        ("Drugs to try\n\nid\nD1\nD2", [["id"], ["D1"], ["D2"]]),
        ("Doe, J;Roe, K", [["Doe, J", "Roe, K"]]),
        ("", []),
        ("One\nTwo\nThree\nwer,was\na,b\nc,d\ne,f", [["wer", "was"], ["a", "b"], ["c", "d"], ["e", "f"]]),
        ("One\nTwo\nThree\nid,name\na,b", [["id", "name"], ["a", "b"]]),
        ("Drugs, as of May\n\nid,name\na,b", [["id", "name"], ["a", "b"]]),
        ("Drugs,\n,\nid,name\na,\nb,\nc,x", [["id", "name"], ["a", ""], ["b", ""], ["c", "x"]]),
        ("| id | name |\n|---|:---:|\n| a | b |", [["id", "name"], ["a", "b"]]),
    ],
)
def test_narrow_tables_and_gaps(text, expected):
    assert cells(text) == expected


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("a;1,234\nb;7", None, ["1,234", "7"]),
        ("a;1,234\nb;7", "comma", ["1.234", "7"]),
        ("a;1,234\nb;0,125\nc;1.200\nd;1 234,5", None, ["1.234", "0.125", "1200", "1234.5"]),
        ("a;1,5\nb;2.5", None, ["1,5", "2.5"]),
        ("a;1,5\nb;007,5\nc;1,2,3\nd;31.01.2024", None, ["1.5", "007,5", "1,2,3", "31.01.2024"]),
        ("a;1,5", "point", ["1,5"]),
        ("a\t1,5", None, ["1,5"]),
        ("a\t1,5", "comma", ["1.5"]),
    ],
)
def test_decimal_commas(caplog, text, decimal, expected):
    assert [value for _, value in cells(text, decimal=decimal)] == expected
    assert ("--decimal" in caplog.text) == (decimal is None and ";" in text)


def test_a_given_separator(caplog):
    assert cells("a|b;c") == [["a", "b;c"]]
    assert "--separator" in caplog.text
    assert cells("a|b;c", separator=";") == [["a|b", "c"]]
    assert cells('a  "b c" d', separator="space") == [["a", "b c", "d"]]
    assert cells('a^"b^c"', separator="^") == [["a", "b^c"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,r,b\nc,r,d,e", "t, line 2: expected 3 cells, but found 4"),
        ("a,r,b\n" * 1500 + "c,r,d,e", "line 1501: expected 3 cells"),
        ("x,y\n1,a,b\n2,c,d", "line 1: expected 3 cells as in the rows below"),
        ('a,r,b\n"c,r,d\ne,r,f', "line 2: a cell opens"),
        ('a,r,b\n"c,r,d\ne",r,f', "line 2: a cell opens"),
    ],
    ids=range(5),
)
def test_faults(text, message):
    with pytest.raises(KanlpError, match=message):
        cells(text)


@pytest.mark.parametrize(
    "option",
    [{"separator": "ab"}, {"decimal": "dot"}, {"layout": "wide"}, {"columns": "a,a"}, {"sheet": 0}, {"header": 0}],
)
def test_bad_options(option):
    with pytest.raises(KanlpError, match=f"^{next(iter(option))} must"):
        Reading(**option)
