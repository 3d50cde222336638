import datetime
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kanlp.errors import KanlpError
from kanlp.files.reading import Reading
from kanlp.files.tables import read_table
from kanlp.logic.facts import read_facts


def test_values(tmp_path, caplog):
    columns = {
        "id": pa.array(["007", "NA"]).dictionary_encode(),
        "big": [2**60 + 1, None],
        "x": pa.array([0.1, 7.0], pa.float32()),
        "day": [datetime.datetime(2024, 1, 31), None],
        "raw": [b"a", b"b"],
        "tags": [["a"], []],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    assert read_table(tmp_path / "a.parquet", Reading()) == [
        (0, ["id", "big", "x", "day", "raw"]),
        (1, ["007", "1152921504606846977", "0.1", "2024-01-31", "a"]),
        (2, ["NA", "", "7", "", "b"]),
    ]
    assert "'tags'" in caplog.text


def test_facts_and_faults(tmp_path, monkeypatch):
    path = tmp_path / "likes.parquet"
    pq.write_table(pa.table({"tail": ["b"], "weight": [0.5], "relation": ["r"], "head": ["a"]}), path)
    assert read_facts(path).relations == {"r": [("a", "b")]}
    pq.write_table(pa.table({"who": ["a"], "whom": ["b"]}), path)
    assert read_facts(path, Reading(header=False)).relations == {"likes": [("a", "b")]}
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(KanlpError, match="cannot read this Parquet file"):
        read_facts(path)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(KanlpError, match=r"pip install 'kanlp\[parquet\]'"):
        read_facts(path)


def test_a_text_that_starts_like_parquet(tmp_path):
    (tmp_path / "a.csv").write_text("PAR1,binds,PAR1")
    assert read_facts(tmp_path / "a.csv").relations == {"binds": [("PAR1", "PAR1")]}
