import numpy as np
import pytest

from kanlp.errors import KanlpError
from kanlp.files.arrays import load_arrays, save_arrays


def test_round_trip(tmp_path):
    grid = np.arange(12, dtype=np.int32).reshape(3, 4)
    arrays = {
        "grid": grid,
        "turned": grid.T,
        "column": grid[::-1, 1],
        "no rows": np.empty((0, 2), np.int64),
        "no columns": np.empty((1, 0), np.int32),
        "scalar": np.array(0.5),
        "flags": grid > 3,
    }
    save_arrays(tmp_path / "arrays", arrays)
    loaded = load_arrays(tmp_path / "arrays")
    assert loaded.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(loaded[name], array, strict=True)
        assert loaded[name].flags.carray
    (tmp_path / "plain").touch()
    assert (tmp_path / "arrays").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("kept", [0, 20, -1])
def test_damaged(tmp_path, kept):
    path = tmp_path / "arrays"
    save_arrays(path, {"a": np.arange(5)})
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(KanlpError, match="damaged"):
        load_arrays(path)


def test_missing(tmp_path):
    with pytest.raises(KanlpError, match="no such file"):
        load_arrays(tmp_path / "arrays")
    with pytest.raises(KanlpError, match="cannot write"):
        save_arrays(tmp_path / "no" / "arrays", {})


def test_a_changed_number_is_damage(tmp_path):
    save_arrays(file := tmp_path / "arrays", {"ones": np.ones(9)})
    file.write_bytes(file.read_bytes()[:-8] + bytes(8))
    with pytest.raises(KanlpError, match="not those that were saved"):
        load_arrays(file)
