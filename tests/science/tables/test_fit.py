import csv
import io
import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import sympy

import kanlp
from kanlp import KanlpError
from kanlp.science.formulas.candidates import Formula
from kanlp.science.tables import designs, search
from kanlp.science.tables.designs import Design
from kanlp.science.tables.written import plain_text


@pytest.fixture(scope="module", autouse=True)
def few_designs():
    """The whole race takes many seconds."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "FIRST", (Design((), 5), Design((2,), 3)))
        patch.setattr(designs, "CLOSE_STEPS", 1)
        patch.setattr(designs, "STEPS", 15)
        yield


def yields(rows, seed):
    rng = np.random.default_rng(seed)
    rain, soil = rng.uniform(0, 3, rows), rng.choice(["clay", "sand", "loam"], rows)
    clean = np.sin(2 * rain) + pd.Series(soil).map({"clay": 0, "sand": -1, "loam": 2})
    frame = {"plot id": np.arange(rows), "rain": rain, "soil": soil, "idle": rng.normal(size=rows)}
    return pd.DataFrame({**frame, "crop": clean + rng.normal(0, 0.1, rows)})


@pytest.fixture(scope="module")
def crops():
    frame = yields(300, 0)
    frame.loc[:4, "idle"] = np.nan
    frame.loc[5, "crop"] = np.nan
    return kanlp.fit(frame, "crop")


def test_the_held_out_error_is_that_of_new_rows(crops):
    new = yields(2000, 1)
    error = np.sqrt(np.mean((crops.predict(new) - new.crop) ** 2))
    assert error < 0.115
    assert crops.summary.rmse == pytest.approx(error, rel=0.15)
    assert crops.evaluate(new).rmse == pytest.approx(error)
    assert crops.summary.rows == 299


def test_importances_rank_the_columns_and_leave_out_ids(crops):
    shares = crops.summary.effects.importances
    assert list(shares) == ["soil", "rain", "idle"]
    assert shares["idle"] < 0.03


def test_rows_unlike_the_training_rows_are_flagged(crops):
    new = {"rain": [1, 9, 1, None, 1], "soil": ["Clay", "clay", "peat", "sand", "loam"], "idle": [0, 0, 0, 0, None]}
    assert [row.outside for row in crops.predict_table(new)] == [(), ("rain",), ("soil",), ("rain",), ()]


def test_a_saved_model_answers_every_command_alike(crops, cli):
    crops.save("crops")
    crops.save("crops")
    new = yields(5, 2)
    new[["soil", "idle", "crop", "rain"]].to_csv("new.csv", sep=";", decimal=",", index=False)
    printed = [
        json.loads(line)["prediction"] for line in cli("predict", "crops", "new.csv", "--json").stdout.splitlines()
    ]
    assert printed == pytest.approx(crops.predict(new), rel=1e-12)
    rows = list(csv.DictReader(io.StringIO(cli("predict", "crops", "new.csv", "--csv").stdout)))
    assert [float(row["prediction"]) for row in rows] == printed
    assert cli("show", "crops").stdout.strip() == str(crops.summary)
    assert json.loads(cli("evaluate", "crops", "new.csv", "--json").stdout)["rows"] == 5
    new.drop(columns="rain").to_csv("short.csv")
    assert "no column 'rain'" in cli("predict", "crops", "short.csv", status=2).stderr


def test_the_model_does_not_depend_on_the_number_of_cores():
    one, two = (kanlp.fit(yields(60, 3), "crop", jobs=jobs).predict(yields(9, 4)) for jobs in (1, 2))
    assert one.tolist() == two.tolist()


def test_classes_keep_their_spelling_and_get_probabilities():
    x = np.random.default_rng(0).uniform(-1, 1, (400, 2))
    kind = np.where(np.hypot(*x.T) < 0.6, "=inner", np.where(x[:, 0] > 0, "east", "west"))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "kind": kind})
    model = kanlp.fit(frame[:250], "kind")
    assert (model.predict(frame[250:]) == kind[250:]).mean() == model.evaluate(frame[250:]).accuracy > 0.9
    (row,) = model.predict_table({"a": 0, "b": 0})
    assert row.prediction == "=inner"
    assert sum(row.probabilities.values()) == pytest.approx(1)
    assert model.summary.rmse is None


def test_a_ridge_is_found_in_the_users_units_by_a_rotated_network(monkeypatch):
    monkeypatch.setattr(search, "FIRST", (Design((), 5), Design((2,), 5, rotates=True)))
    x = np.random.default_rng(0).uniform(-1, 1, (300, 2)) * [1, 100]
    summary = kanlp.fit({"a": x[:, 0], "b": x[:, 1], "y": np.sin(x @ [4, -0.02])}, "y").summary
    (direction,) = summary.effects.directions
    assert direction["b"] / direction["a"] == pytest.approx(-0.005, rel=0.01)
    assert summary.networks[0].rotates


def test_each_design_trains_and_beats_a_constant():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    y = x[:, 0] * x[:, 1] + x[:, 0]
    for design in designs.FIRST:
        network = designs.trained(design, x[:150], y[:150], 0, 0, np.inf)
        assert np.mean((network.predict(x[150:])[:, 0] - y[150:]) ** 2) < (0.05 if design.hidden else 0.5) * y.var()


def test_a_large_table_is_raced_on_a_sample_and_then_trained_on_the_rest(monkeypatch):
    monkeypatch.setattr(search, "LARGE", 100)
    model = kanlp.fit(yields(1000, 0), "crop")
    assert model.summary.held_out.rows == 100
    assert model.networks[0].memory.count == 900


def test_a_short_time_still_gives_a_model():
    summary = kanlp.fit(yields(100, 0), "crop", time=0).summary
    assert summary.late and summary.rmse < 0.3


def test_a_file_without_a_header_keeps_its_first_row_and_tiny_values(cli, tmp_path):
    x = np.random.default_rng(0).uniform(1, 2, (60, 2)) * 1e-14
    np.savetxt("bare.dat", np.c_[x, x[:, 0] / x[:, 1]], delimiter="\t")
    found = json.loads(cli("fit", "bare.dat", "--target", 3, "--formula", "--json", "-o", "m").stdout)
    assert (found["rows"], found["exact"]) == (60, True)
    assert sympy.sympify(found["formula"]) == sympy.Symbol("column 1") / sympy.Symbol("column 2")
    assert kanlp.load("m").predict(np.array([[3.0, 4.0]])) == pytest.approx([0.75])
    assert (tmp_path / "m" / "effects.png").stat().st_size


def test_a_formula_is_exact_despite_gaps_and_reads_back_under_any_names():
    names = ["lambda", "exp", "pi"]
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (200, 3)), columns=names)
    frame["y"] = np.pi * frame["lambda"] * np.exp(frame["exp"]) / frame["pi"]
    gappy = frame.copy()
    gappy.loc[:9, "pi"] = np.nan
    summary = kanlp.fit(gappy, "y", formula=True).summary
    formula = sympy.sympify(summary.formula, {"pi": sympy.Symbol("pi")})
    assert summary.exact
    assert float(formula.subs({sympy.Symbol(name): frame[name][0] for name in names})) == pytest.approx(frame.y[0])


def test_a_column_that_varies_only_beside_gaps_has_no_part_in_a_direction():
    a, gap = np.linspace(1, 3, 60), np.arange(60) < 5
    model = kanlp.fit({"a": np.where(gap, np.nan, a), "b": 1 + gap, "y": 2 * a}, "y", formula=True)
    assert model.summary.effects.directions == [{"a": 1}]
    assert model.evaluate({"a": 1e200, "b": 1, "y": 0}).rmse == 2e200


def test_dates_count_as_days():
    days = np.arange(0, 400, 7)
    dates = np.datetime64("2023-11-01") + days
    model = kanlp.fit({"day": dates.astype(str), "y": 2.5 * days}, "y")
    assert model.predict({"day": ["1 Feb 2024"]}) == pytest.approx([2.5 * 92], abs=0.1)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"target": "corp"}, "no column 'corp'.* Did you mean 'crop'"),
        ({}, {"ignore": "rian"}, "no column 'rian'"),
        ({}, {"ignore": "*"}, "no column is left"),
        ({"crop": 1.5}, {}, "one value throughout"),
        ({"crop": np.nan}, {}, "needs 10 rows"),
        ({"rain": ["oops", *np.linspace(0, 1, 29)]}, {}, "row 1: column 'rain' holds numbers, and 'oops'"),
        ({"rain": [np.inf, *np.linspace(0, 1, 29)]}, {}, "'inf' is not one"),
        ({"rain": np.linspace(0, 1e200, 30)}, {}, r"column 'rain' has 1e\+200 as its largest size"),
        ({"crop": np.linspace(0, 1e-200, 30)}, {"formula": True}, "column 'crop' has 1e-200 as its largest size"),
        ({}, {"target": "soil", "formula": True}, "a formula needs numbers"),
        ({}, {"task": "classification"}, "too many for classes"),
        ({}, {"formla": True}, "Did you mean 'formula'"),
    ],
)
def test_bad_input_is_named(change, settings, message):
    with pytest.raises(KanlpError, match=message):
        kanlp.fit(yields(30, 0).assign(**change), **{"target": "crop", **settings})


def test_whole_numbers_are_classes_only_if_their_order_means_nothing():
    x = np.random.default_rng(0).uniform(0, 1, (300, 2))
    stars = 1 + (5 * x[:, 0] + x[:, 1] - 0.5).clip(0, 4).astype(int)
    codes = np.array([0, 3, 1, 5, 2, 4])[stars]
    assert kanlp.fit({"a": x[:, 0], "b": x[:, 1], "y": stars}, "y", time=0).classes == ()
    assert kanlp.fit({"a": x[:, 0], "b": x[:, 1], "y": codes}, "y", time=0).classes == tuple("12345")
    assert kanlp.fit({"a": x[:, 0], "b": x[:, 1], "class": stars}, "class", time=0).classes == tuple("12345")


def test_a_frames_numbered_column_is_found_by_its_label():
    x = np.random.default_rng(0).uniform(1, 2, (60, 2))
    frame = pd.DataFrame(np.c_[x, x[:, 0] * x[:, 1]])
    assert kanlp.fit(frame, 2, formula=True).predict(frame) == pytest.approx(frame[2])


def test_a_row_where_the_formula_is_undefined_does_not_stop_the_others():
    a = np.linspace(1, 3, 60)
    model = kanlp.fit({"a": a, "y": np.log(a)}, "y", formula=True)
    bad, good = (row.as_dict() for row in model.predict_table({"a": [-1, 2]}))
    assert (bad["prediction"], bad["outside"], good["prediction"]) == (None, ("a",), pytest.approx(np.log(2)))
    with pytest.raises(KanlpError, match="row 1: the formula has no value"):
        model.evaluate({"a": [-1, 2], "y": [0, 0]})


def test_a_formula_is_offered_with_no_time_at_all():
    assert kanlp.fit(yields(60, 0), "crop", formula=True, time=0).summary.formulas


def test_a_printed_formula_keeps_the_digits_that_it_needs():
    year, x0 = np.arange(1990.0, 2030)[:, None], sympy.Symbol("x0")
    formula = Formula(0.123456789 * (x0 - 2010.123456) ** 2, 0, True, True, "")
    formula = replace(formula, expression=formula.expression.expand())
    printed = sympy.sympify(plain_text(formula, ["year"], year))
    assert float(printed.subs("year", 2020)) == pytest.approx(0.123456789 * 9.876544**2, rel=1e-4)
    assert plain_text(replace(formula, expression=0.123456789 * x0), ["year"], year - 1990) == "0.123457*year"
    assert plain_text(replace(formula, expression=6e23 * x0), ["year"], year) == "6.0e+23*year"
