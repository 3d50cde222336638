import datetime
import zipfile

import pytest
from openpyxl import Workbook

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.files.tables import read_table
from kanlp.logic.facts import read_facts


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def test_values_have_one_spelling(tmp_path, caplog):
    values = [7.0, "007", 0.1 + 0.2, True, datetime.date(2024, 1, 31), datetime.datetime(2024, 1, 31, 9, 5), " NA "]
    rows = [[], [None, "A title"], [None, "id", "value"], *([None, "a", v] for v in [*values, "#N/A", "n\u0303"])]
    workbook(Sheet1=rows).save(tmp_path / "named.csv")
    table = read_table(tmp_path / "named.csv", Reading())
    assert table[0] == (3, ["id", "value"])
    spelled = ["7", "007", "0.3", "true", "2024-01-31", "2024-01-31T09:05:00", "NA", "#N/A", "ñ"]
    assert [value for _, (_, value) in table[1:]] == spelled
    assert "sheet 'Sheet1', row 2: passed over 'A title'" in caplog.text
    assert "row 11: a formula failed with #N/A" in caplog.text


def test_a_sheet_for_each_relation(tmp_path, caplog):
    path = tmp_path / "b.xlsx"
    book = workbook(
        README=[["About this"]],
        treats=[["drug", "disease"], ["a", "x"], [None, "y"]],
        more=[["subject", "relation", "object"], ["a", "binds", "g"]],
        old=[["b", "z"]],
        Sheet3=[],
    )
    book["old"].sheet_state = "hidden"
    book["treats"].merge_cells("A2:A3")
    book.save(path)
    assert read_facts(path).relations == {"treats": [("a", "x"), ("a", "y")], "binds": [("a", "g")]}
    assert "'README', 'old'" in caplog.text
    assert list(read_facts(path, Reading(sheet=("OLD", "more"))).relations) == ["binds", "old"]
    assert read_table(path, Reading(sheet="old")) == [(1, ["b", "z"])]
    with pytest.raises(KanlpError, match=r"'treats', 'more'\. Choose one with --sheet"):
        read_table(path, Reading())
    with pytest.raises(KanlpError, match=r"no sheet 'treat'.*Did you mean 'treats'"):
        read_facts(path, Reading(sheet="treat"))


def test_an_unnamed_sheet_takes_the_files_name(tmp_path):
    workbook(Sheet1=[["a", 1], ["b", 2]]).save(tmp_path / "dose.xlsx")
    assert read_facts(tmp_path / "dose.xlsx").relations == {"dose": [("a", "1"), ("b", "2")]}


def test_decimal_commas_leave_typed_numbers_alone(tmp_path):
    workbook(a=[["x", 1.234], ["y", "1.234"], ["z", "1,5"]]).save(tmp_path / "a.xlsx")
    rows = read_table(tmp_path / "a.xlsx", Reading(decimal="comma"))
    assert [value for _, (_, value) in rows] == ["1.234", "1234", "1.5"]


def test_a_far_cell_that_only_has_a_format_does_not_count(tmp_path):
    book = workbook(a=[["x", 1]])
    book["a"]["XFD1048576"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    assert read_table(tmp_path / "a.xlsx", Reading()) == [(1, ["x", "1"])]


CELL = '<table:table-cell office:value-type="{}" {}><text:p>{}</text:p></table:table-cell>'
GAP = '<table:table-cell table:number-columns-repeated="700"/>'


def opendocument(path, first, last):
    """Two rows that lie far apart."""
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="s">'
            f"<table:table-row>{first}</table:table-row>"
            f'<table:table-row table:number-rows-repeated="9998">{GAP}</table:table-row>'
            f"<table:table-row>{last}</table:table-row>"
            "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    return path


def test_opendocument(tmp_path):
    row = CELL.format("string", "", "007") + CELL.format("float", 'office:value="7"', "7,0")
    row += CELL.format("date", 'office:date-value="2024-01-31"', "31.01.24")
    assert read_table(opendocument(tmp_path / "a.ods", row, GAP), Reading()) == [(1, ["007", "7", "2024-01-31"])]


def test_a_far_cell_in_opendocument_is_refused_before_loading(tmp_path, monkeypatch):
    monkeypatch.delattr("kanlp.files.workbooks.CalamineWorkbook")
    cell = CELL.format("string", "", "x")
    with pytest.raises(KanlpError, match="row 10,000 and column 701"):
        read_table(opendocument(tmp_path / "a.ods", cell, GAP + cell), Reading())


def test_a_workbook_cut_short(tmp_path):
    path = tmp_path / "a.xlsx"
    workbook(a=[[1]]).save(path)
    path.write_bytes(path.read_bytes()[:300])
    with pytest.raises(KanlpError, match="damaged workbook"):
        read_table(path, Reading())


def test_a_far_cell_counts_only_on_a_sheet_that_is_read(tmp_path):
    book = workbook(Scratch=[["x"]], People=[["name", "age"], ["ann", 7]])
    book["Scratch"]["ZZ100000"], book["Scratch"].sheet_state = "x", "hidden"
    book.active = 1
    book.save(tmp_path / "far.xlsx")
    assert read_table(tmp_path / "far.xlsx", Reading())[1] == (2, ["ann", "7"])
    with pytest.raises(KanlpError, match="sheet 'Scratch': a nearly empty sheet reaches to row 100,000"):
        read_table(tmp_path / "far.xlsx", Reading(sheet="Scratch"))
