"""Input past a limit is refused by a process that has little memory and time."""

import csv
import gzip
import resource
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import kanlp
from kanlp import KanlpError, limits
from kanlp.logic.bridge import run_problog

KANLP = Path(sys.executable).with_name("kanlp")


def capped(*command, **caps):
    def set_caps():
        for name, most in ({"RLIMIT_DATA": 1 << 30, "RLIMIT_CPU": 30} | caps).items():
            resource.setrlimit(getattr(resource, name), (most, most))

    variables = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    return subprocess.run(command, preexec_fn=set_caps, capture_output=True, text=True, env=variables, check=False)


def bomb(path):
    path.write_bytes(gzip.compress(b"a b c. " * 2_000_000) * 300)  # 4 GB


def workbook(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/sharedStrings.xml", "w") as part:
        for _ in range(21):
            part.write(bytes(10_000_000))


def far_cell(path, place):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[place] = "x"
    book.save(path)


def parquet(path):
    column = pyarrow.nulls(10_000_000, pyarrow.int8())
    pyarrow.parquet.write_table(pyarrow.table(dict.fromkeys("abc", column)), path)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("long.tsv", lambda p: p.write_text("a\tr\tb\n" + "x," * 10_000_000), "line 2: the line has over 10,000,000"),
        (
            "deep.pl",
            lambda p: p.write_text("p(" * 200_000 + "a" + ")" * 200_000 + "."),
            "line 1: brackets nest over 100",
        ),
        ("wide.pl", lambda p: p.write_text(f"p({','.join('a' * 100_000)})."), "has over 255 arguments"),
        ("rule.pl", lambda p: p.write_text(f"p(a).\nq(X) :- r({','.join('X' * 256)})."), "line 2: a term has over 255"),
        ("bomb.tsv.gz", bomb, "unpacks to over 200 MB"),
        ("bomb.xlsx", workbook, "unpacks to over 200 MB"),
        ("last.xlsx", lambda p: far_cell(p, "XFD1048576"), "row 1,048,576 and column 16,384"),
        ("far.xlsx", lambda p: far_cell(p, "ZZ100000"), "row 100,000 and column 702"),
        ("bomb.parquet", parquet, "unpacks to over 200 MB"),
    ],
)
def test_it_is_refused_with_one_line(tmp_path, name, content, message):
    content(tmp_path / name)
    result = capped(KANLP, "learn", tmp_path / name, "-o", tmp_path / "model")
    assert result.returncode == 2
    assert len(result.stderr.splitlines()) == 1 and name in result.stderr and message in result.stderr


def test_a_corpus_and_goals_have_the_limits_too(tmp_path, mutations, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED", 1000)
    (tmp_path / "text.txt.gz").write_bytes(gzip.compress(b"Dogs run. " * 1_000_000))
    with pytest.raises(KanlpError, match="unpacks to over"):
        kanlp.build_profiles(tmp_path / "text.txt.gz")
    with pytest.raises(KanlpError):
        mutations.query("disrupts(" * 5000 + "X" + ")" * 5000)


def test_input_at_the_limits_is_read(tmp_path):
    nested, wide = "f(" * 99 + "a" + ")" * 99, ",".join(["'A'"] * 255)
    (tmp_path / "facts.pl").write_text(f"p({nested}).\nq({wide}).\n")
    assert kanlp.learn(tmp_path / "facts.pl", "p").summary.facts == 2


def test_names_stay_text_in_every_output(cli, tmp_path):
    odd = ["<script>", "'); halt.", "=1+1", "\x1b[2J\x07"]
    pairs = [(f"{name}{n}", f"b{n}") for name in odd for n in range(8)]
    kanlp.learn([(a, "r", b) for a, b in pairs] + [(b, "s\x1b", a) for a, b in pairs[2:]]).save("m")
    for words in (["show", "m"], ["query", "m", "r(X, Y)", "--why", "--top", 0], ["export", "m"]):
        assert not set("\x1b\x07").intersection(cli(*words).stdout_bytes.decode())
    cells = {row[1] for row in csv.reader(cli("query", "m", "r(X, b0)", "--csv").stdout_bytes.decode().splitlines())}
    assert cells == {"subject", "<script>0", "'); halt.0", "'=1+10", "\\u{1b}[2J\\u{7}0"}
    assert len(run_problog(kanlp.load("m").export(queries=["r(X, b0)"]))) == len(odd)


def test_a_file_name_stays_text_in_errors_and_notes(cli, caplog):
    Path("a\x1bc.tsv").write_text("n\u0303\tr\tb\nd\n", encoding="utf-8")
    assert "a\\u{1b}c.tsv, line 2" in cli("learn", "a\x1bc.tsv", "-o", "m", status=2).stderr
    assert "a\\u{1b}c.tsv: some letters" in caplog.text


@pytest.mark.parametrize(
    ("kind", "file", "word", "command"),
    [
        ("rules", "learned.json", "chain", ["show", "m"]),
        ("profiles", "words.json", "tree", ["profiles", "similar", "m", "water"]),
    ],
)
def test_text_in_someone_elses_model_stays_text(cli, kind, file, word, command):
    path = shutil.copytree(Path(__file__).with_name("saved") / kind, Path("m")) / file
    path.write_text(path.read_text().replace(f'"{word}"', f'"{word}\\u001bc"'))
    assert f"{word}\\u{{1b}}c" in cli(*command).stdout


SAVE = "import kanlp, os, sys; m = kanlp.load(sys.argv[1]); {}; m.with_text(m.text + '% new').save(sys.argv[1])"


@pytest.mark.parametrize(
    ("setup", "caps", "status"),
    [
        ("pass", {"RLIMIT_FSIZE": 1500}, 1),  # A write fails midway, as on a full disk.
        ("os.fsync = lambda _: os.kill(os.getpid(), 9)", {}, -signal.SIGKILL),
    ],
)
def test_a_save_that_is_cut_short_leaves_the_old_model(model, setup, caps, status):
    before = {file.name: file.read_bytes() for file in model.iterdir()}
    result = capped(sys.executable, "-B", "-c", SAVE.format(setup), model, **caps)
    assert result.returncode == status
    assert status < 0 or "cannot write it: File too large" in result.stderr
    assert {file.name: file.read_bytes() for file in model.iterdir()} == before


def test_a_goal_is_answered_up_to_its_limit(mutations):
    literals = ["disrupts(tp53_r273h, X)"] * limits.GOAL
    assert mutations.query(", ".join(literals), why=True)[0].bindings == {"X": "tp53_protein"}
    with pytest.raises(KanlpError, match="over 255 literals"):
        mutations.query(", ".join(literals * 5))
