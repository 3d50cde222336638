from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kanlp import KanlpError
from kanlp.files.cells import column_table
from kanlp.files.columns import column_numbers, column_type, column_values
from kanlp.files.dates import days, read_date
from kanlp.files.numerals import number_text
from kanlp.files.reading import Reading
from kanlp.files.records import read_records
from kanlp.files.tables import text_table
from kanlp.logic.names import is_number


def typed(cells, **reading):
    records = read_records(column_table("t.csv", "t", ["x", "y"], [cells, ["a"] * len(cells)]))
    values = column_values(records, "x", column_type(records, "x", Reading(**reading)), Reading(**reading))
    return [values.get(cell) for cell in cells]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.50", "+2", "-1", "1e3", ".5", "-0.0", "3.0"], ["1.5", "2", "-1.0", "1000", "0.5", "0", "3"]),
        (["1", "", "NA", "n/a", "?", "null", "NaN", "-"], ["1", *[None] * 7]),
        (["1,5", "1.234,5", "1.234", "7"], ["1.5", "1234.5", "1234", "7"]),
        (["1,234.5", "1,234", "1'000", "1\u202f000", "1,00,000"], ["1234.5", "1234", "1000", "1000", "100000"]),
        (["$1,200.50", "-$3", "(4.5)", "\u22122", "5 €"], ["1200.5", "-3.0", "-4.5", "-2.0", "5"]),
        (["12%", "7.1 %", "0"], ["0.12", "0.071", "0"]),
        (["007", "12", "1.0"], ["007", "12", "1.0"]),
        (["1", "2", "2", "3+", "3+"], ["1", "2", "2", "3+", "3+"]),
        (["Ill", "ill", "ill", "very  ill", "very ill", "very ill"], ["ill"] * 3 + ["very ill"] * 3),
        (["2024-01-31", "2024-01-31T09:05:00", "1 Feb 2024"], ["20240131", "20240131.0905", "20240201"]),
        (["01/02/2024", "13/02/2024"], ["20240201", "20240213"]),
        (["1/2/24 1:00 PM", "2/13/24"], ["20240102.13", "20240213"]),
        (["ill", "ill", "ill.", "\uff49ll"], ["ill"] * 4),
        (["01.02.2024"], ["20240201"]),
    ],
)
def test_values_as_people_save_them(cells, values):
    assert typed(cells) == values


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "2", "twelve", "4"], "row 3: column 'x' holds numbers, and 'twelve'"),
        (["1.5", "2,5", "3.5"], "row 2: .*'2,5'"),
        (["12%", "13"], "row 2: .*no % sign"),
        (["2024-01-31", "2024-02-01", "2024-02-31"], "row 3: column 'x' holds dates"),
        (["2024-01-31 09:00", "2024-02-01 09:00", "2024-02-01 25:61"], "row 3: column 'x' holds dates"),
        (["01/02/2024", "03/04/2024"], "--dates dmy"),
    ],
)
def test_doubt_is_refused(cells, message):
    with pytest.raises(KanlpError, match=message):
        typed(cells)


def test_options_settle_doubt(caplog):
    assert typed(["01/02/2024"], dates="mdy") == ["20240102"]
    assert typed(["1,234"], decimal="comma") == ["1.234"]
    assert not caplog.text
    assert typed(["1,234"]) == ["1234"]
    assert "--decimal comma" in caplog.text


def records_of(text, **reading):
    return read_records(text_table(text, Path("t.csv"), Reading(**reading)))


def numbers(text, sizes=(), commas=False, **options):
    records, reading = records_of(text, **options), Reading(**options)
    kind = replace(column_type(records, "x", reading), commas=commas).sized(sizes)
    return column_numbers(records, "x", kind, reading)


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("x;y\n950;a\n62.000;b", "62.000"),
        ("x;y\n950;1.\n62.345;2.", "62.345"),
        ("x;y\n950;a\n62,345;b", "62,345"),
        ("x;y\n950 €;a\n1.234 €;b", "1.234 €"),
        ("x;y\n950 kg;a\n1.234 kg;b", "1.234"),
        ("x;y;z\n950;1,5;1.5\n62.000;2;2", "62.000"),
        ("x\ty\n950\ta\n62.000\tb", "62.000"),
    ],
)
def test_a_mark_that_nothing_settles_is_refused(text, cell):
    with pytest.raises(KanlpError, match=f"line 3, column 'x': {cell} may be .* Give --decimal point"):
        numbers(text)
    assert sorted(numbers(text, decimal=mark)[1] > 1000 for mark in ("point", "comma")) == [False, True]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("x;y\n62.000;a\n0.125;b", 62),
        ("x;y\n62.000;a\n1.25;b", 62),
        ("x;y\n62.000;a\n1.250.000;b", 62000),
        ("x;y\n62.000;1\n" + "7;1\n" * 1500 + "7;2.5", 62),
        ("x;y\n62.345;1,5\n7;2", 62345),
        ("x;y\n1,230;1,5\n7;2", 1.23),
        ("x;y\n62.345;1,5 €\n7;2 €", 62345),
        ("x;y\n1.200 €;1,5\n7 €;2", 1200),
        ("x;y\n1.200 kg;1,5\n7 kg;2", 1200),
        ("x\ty\n62.345\t1,5\n7\t2", 62345),
        ("x\ty\n62.345\t1,2\n7\tall\n8\t1,2,3", 62.345),
        ("x\ty\n62.345\ta\n7\tb", 62.345),
        ("x,y\n62.000,a\n7,b", 62),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mark_that_the_file_settles_is_read(text, first):
    assert numbers(text)[0] == first


def test_a_stray_cell_gets_its_error_and_no_note_about_marks(caplog):
    with pytest.raises(KanlpError, match=r"line 4: .*'<1\.2' is not one"):
        numbers("x,y\n1.474,a\n2.318,b\n<1.2,c")
    assert not caplog.text


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("x,y\n-,-\n1,a", [3]),
        ("x,y\n\u2013,\n1,a", [3]),
        ("x,y\nmm,-\n1,2", [3]),
        ("x,y\n---,---\na,b", [3]),
        ("x,y\n-,-\n+,-", [2, 3]),
        ("x,y\n-,ann\n1,bob", [2, 3]),
    ],
)
def test_a_row_of_units_is_no_record(caplog, text, lines):
    assert records_of(text).numbers == lines
    assert ("as a row of units" in caplog.text) == (2 not in lines)


def test_a_header_alone_is_told(caplog):
    assert len(records_of("x,y\n")) == 0
    assert caplog.messages == ["t.csv: there are no rows below the header."]


def test_a_day_may_end_at_24():
    assert days(read_date("1970-01-02 24:00", "dmy")) == 2


@given(st.floats(1e-4, 1e15), st.sampled_from([-1, 1]))
def test_problog_gets_each_value_as_a_number(size, sign):
    text = number_text(sign * size)
    assert is_number(text) and float(text) == pytest.approx(sign * size, rel=1e-10)


def one_column(*cells):
    return read_records(column_table("the table", "rows", ["size"], [cells]))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["2.5 kg", "1,200.5 kg", "3kg"], [2.5, 1200.5, 3]),
        (["-4 °C", "21.5 °C"], [-4, 21.5]),
        (["1.2345678e-13 F", "2e-13 F"], [1.2345678e-13, 2e-13]),
        (["1.2345678D-13", "-2.0D+01"], [1.2345678e-13, -20]),
    ],
)
def test_numbers_with_a_unit_or_fortrans_exponent_keep_their_digits(cells, numbers):
    records = one_column(*cells)
    assert column_numbers(records, "size", column_type(records, "size", Reading()), Reading()) == numbers


def test_another_unit_is_never_taken_for_the_same():
    for cells in (["2 kg", "300 g"], ["1A", "2A"], ["1st", "2nd"]):
        assert column_type(one_column(*cells), "size", Reading()).kind == "text"
    grams = column_type(one_column("2 g", "3 g"), "size", Reading())
    assert column_values(one_column("5", "4 g", "n/a"), "size", grams, Reading()) == {"4 g": "4", "5": "5"}
    with pytest.raises(KanlpError, match="row 1: column 'size' holds numbers"):
        column_values(one_column("4 kg"), "size", grams, Reading())


@pytest.mark.parametrize(
    ("cells", "count"),
    [
        (["AA", "Aa", "aa"] * 3, 3),
        (["i", "I", "u"] * 3 + ["U"], 4),
        (["AaBb", "aaBb"] * 3, 2),
        (["y", "Y", "n", "N"] * 3, 2),
        (["Ill", "ill", "ILL", "Very Ill", "very ill"] * 3, 2),
        (["Yes", "yes", "No", "no", "maybe"] * 3, 3),
        (["y", "Y", "n", "N", "unsure"] * 3, 3),
        (["AA"] * 270 + ["Aa"] * 26 + ["aa"] * 4, 3),
        (["UK"] * 20 + ["uk", "US"] * 2, 2),
    ],
)
def test_case_counts_only_among_common_codes(cells, count):
    assert len(set(typed(cells))) == count


def test_a_list_in_another_column_does_not_turn_points_into_thousands():
    text = 'x,ticked\n1.978,1\n1.546,"2,3"\n'
    with pytest.raises(KanlpError, match=r"1\.978 may be 1\.978 or 1978"):
        numbers(text)
    assert numbers(text, decimal="point") == numbers(text, sizes=[1.5, 2]) == [1.978, 1.546]
    assert typed(["1", "2,3", "2,3", "3"], decimal="point") == ["1", "2,3", "2,3", "3"]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("sizes", "expected"), [([0, 20_000, 90_000], [62_125, 24_500]), ([3, 80], [62.125, 24.5])])
def test_new_numbers_are_read_as_large_as_those_of_training(separator, sizes, expected):
    assert numbers("x,y\n62.125,a\n24.500,b\n".replace(",", separator), sizes, commas=True) == expected


def test_an_unusual_size_alone_does_not_bring_a_decimal_comma():
    assert numbers("x,y\n12.375,a\n", [100, 9000]) == [12.375]
    assert numbers('x,y\n"1,250",a\n', [1, 400]) == [1250]
