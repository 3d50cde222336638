import json
import sqlite3

import pytest

from kanlp import KanlpError

PYTHON = """\
from pathlib import Path
from problog.extern import problog_export

Path(__file__).with_name("ran").touch()

@problog_export("+int", "-int")
def double(x):
    return 2 * x
"""


@pytest.fixture
def outside(tmp_path):
    folder = tmp_path / "home-next-door"
    folder.mkdir()
    (folder / "secret.pl").write_text("secret(1).\n")
    (folder / "secret.csv").write_text("n\n1\n")
    database(folder / "secret.sqlite")
    return folder


def database(file, mode="delete"):
    connection = sqlite3.connect(file)
    connection.executescript(f"PRAGMA journal_mode={mode}; CREATE TABLE secret(n); INSERT INTO secret VALUES (1);")
    connection.close()


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    "text",
    [
        ":- use_module('extra.py').\nq.",
        ":- use_module(extra, [double/2]).\nq.",
        "q :- use_module('extra.py').",
        "q :- G =.. [use_module, 'extra.py'], call(G).",
        "q :- try_call(use_module('extra.py')).",
        "q :- subquery(r, _).\nr :- use_module(extra).",
    ],
)
def test_python_is_refused_however_it_is_reached(program, home, text):
    (home / "extra.py").write_text(PYTHON)
    with pytest.raises(KanlpError, match=r"main\.pl.*extra\.py.*--allow-python"):
        program(text).query("q")
    assert not (home / "ran").exists()


def test_python_runs_when_allowed_and_only_for_that_call(program, home):
    (home / "extra.py").write_text(PYTHON)
    loaded = program(":- use_module('extra.py').")
    assert loaded.query("double(4, X)", allow_python=True)[0].bindings == {"X": "8"}
    assert (home / "ran").exists()
    with pytest.raises(KanlpError, match="--allow-python"):
        loaded.query("double(4, X)")


@pytest.mark.parametrize(
    "directive",
    [
        "consult('../home-next-door/secret.pl')",
        "consult('{outside}/secret')",
        "consult('link/secret.pl')",
        "consult(alias)",
        "consult(inner)",
        "use_module(library('{outside}/secret'))",
        "G =.. [consult, '../home-next-door/secret.pl'], call(G)",
        "csv_load('../home-next-door/secret.csv', secret)",
        "sqlite_load('link/secret.sqlite')",
    ],
)
def test_another_folder_is_read_only_when_allowed(program, home, outside, directive):
    (home / "link").symlink_to(outside)
    (home / "alias.pl").symlink_to(outside / "secret.pl")
    (home / "inner.pl").write_text(":- consult('../home-next-door/secret').\n")
    loaded = program(f":- use_module(library(db)).\n:- {directive.format(outside=outside)}.\n")
    with pytest.raises(KanlpError, match=r"outside its folder.*--allow-read .*home-next-door"):
        loaded.query("secret(_)")
    assert loaded.query("secret(_)", allow_read=[outside])[0].args == ("1",)


def test_reading_a_folder_does_not_allow_its_python(program, outside):
    (outside / "extra.py").write_text(PYTHON)
    with pytest.raises(KanlpError, match="--allow-python"):
        program(f":- use_module(library('{outside}/extra')).\nq.").query("q", allow_read=outside)
    assert not (outside / "ran").exists()


def test_tables_are_read_and_no_file_is_written(program, home, tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    database(home / "data?.sqlite", "wal")
    (home / "people.csv").write_text("name\nann\n")
    loaded = program(":- use_module(library(db)).\n:- sqlite_load('data?.sqlite').\n:- csv_load('people.csv', person).")
    before = files(tmp_path)
    assert loaded.query("secret(_), person(_)")[0].args == ("1", "ann")
    assert files(tmp_path) == before and not any((tmp_path / "temp").iterdir())


def test_a_subquery_may_name_a_compiler_that_would_write_files(program):
    loaded = program('0.5::a.\nq(P) :- subquery(a, P, [], "prob", "ddnnf").')
    assert loaded.query("q(P)")[0].args == ("0.5",)


def test_what_a_program_writes_is_a_harmless_note(program, cli):
    loaded = program("0.5::a.\nq :- write('\x1b[2J{\"goal\": 1}'), nl, debugprint(a), a.\nquery(q).")
    result = cli("query", loaded.path, "--json")
    assert json.loads(result.stdout)["answers"] == [{"args": [], "probability": 0.5, "bindings": {}}]
    assert "\\u{1b}[2J" in result.stderr and "\x1b" not in result.stderr


def test_a_spent_budget_names_its_option(program, cli):
    loaded = program("n(X) :- Y is X + 1, n(Y).\nbig :- length(L, 100000000), L = [].")
    assert "--time" in cli("query", loaded.path, "n(0)", "--time", 1, status=2).stderr
    assert "--memory" in cli("query", loaded.path, "big", "--memory", 0.1, "--time", 30, status=2).stderr
    assert "above 0" in cli("query", loaded.path, "n(0)", "--time", 0, status=2).stderr
