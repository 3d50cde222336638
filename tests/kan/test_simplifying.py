import numpy as np
import pytest
import sympy
import torch

from kanlp import KAN, KanlpError
from kanlp.kan import add_function, functions
from kanlp.kan.matching import match


def by_formula(model, x, **options):
    return np.array(sympy.lambdify(sympy.symbols(model.names()), model.formula(**options))(*x.T)).T


@pytest.mark.parametrize("seed", range(3))
def test_train_prune_and_symbolic_find_the_formula(toy, seed):
    model = KAN([2, 5, 1], seed=seed)
    model.fit(*toy, sparsity=1e-3)
    model.prune()
    assert model.widths == [2, 1, 1]
    assert not model.auto_symbolic().left
    model.fit(*toy)
    assert model.formula(["x", "y"]) == sympy.sympify("exp(sin(pi*x) + y**2)")


def test_a_product_node_and_the_users_units_reach_the_formula(rng):
    x = rng.uniform([100, 1], [300, 4], (400, 2))
    y = 3 * x[:, 0] * np.exp(-x[:, 1] / 2)
    model = KAN([2, (0, 1)], seed=0, dtype=torch.float64)
    model.cut_edge(0, 0, 1)
    model.cut_edge(0, 1, 0)
    model.fit(x, y)
    model.auto_symbolic()
    model.fit(x, y)
    far = np.array([[1000.0, 9.0], [-5.0, -2.0]])
    np.testing.assert_allclose(by_formula(model, far), 3 * far[:, 0] * np.exp(-far[:, 1] / 2), rtol=1e-6)


def test_importance_is_the_share_of_the_outputs_spread(rng):
    x = rng.uniform(-1, 1, (2000, 3))
    parts = np.stack([3 * x[:, 0], np.cos(3 * x[:, 1]), 0 * x[:, 2]], axis=1)
    model = KAN([3, 1], grid=10)
    model.fit(x * [1e6, 1, 1e-6], 1e-9 * parts.sum(1))
    np.testing.assert_allclose(model.importance().inputs, parts.std(0) / parts.sum(1).std(), atol=1e-3)


def test_the_penalty_is_the_l1_norm_and_entropy_of_the_edges():
    model, x = KAN([3, 2], dtype=torch.float64), torch.randn(50, 3, dtype=torch.float64)
    sizes = np.array([model.layers[0].edge(i, j, x[:, i]).std(correction=0).item() for i in range(3) for j in range(2)])
    shares = sizes / sizes.sum()
    penalty = model.sparsity_penalty(x, entropy=0.5)
    assert penalty.item() == pytest.approx(sizes.sum() - 0.5 * shares @ np.log(shares))
    assert penalty.requires_grad


@pytest.mark.parametrize("optimizer", ["lm", "lbfgs", "adam"])
def test_sparsity_leaves_fewer_edges(toy, optimizer):
    counts = []
    for sparsity in (0, 1e-2):
        model = KAN([2, 4, 1], seed=0)
        model.fit(toy[0][:200], toy[1][:200], sparsity=sparsity, optimizer=optimizer, steps=20)
        model.prune(retrain=False)
        counts.append(sum(int(layer.live().sum()) for layer in model.layers))
    assert counts[1] < counts[0]


@pytest.mark.parametrize("parts", ["edges", "nodes", "inputs"])
def test_pruning_keeps_within_its_tolerance(parts):
    model, x = KAN([60, 30, 2], seed=0), torch.rand(300, 60) * 2 - 1
    before = model.predict(x)
    moved = model.prune(0.2, x, parts=parts)
    assert 0 < moved <= 0.2
    assert moved == pytest.approx(
        float((model.predict(x) - before).norm() / (before - before.mean(0)).norm()), rel=1e-3
    )
    assert (model.widths[0] < 60) == (parts == "inputs")


def test_tiny_targets_and_idle_inputs_prune_well(toy, rng):
    x, y = np.column_stack([rng.normal(size=600), toy[0]]), 1e-9 * toy[1]
    model = KAN([3, 3, 1], seed=0)
    model.fit(x, y, sparsity=1e-3)
    model.prune()
    assert model.widths == [2, 1, 1] and model.used_columns() == [1, 2]
    assert np.std(model.predict(x)[:, 0] - y) < 0.04 * y.std()


def test_a_cut_edge_leaves_its_mean_and_stays_cut(rng):
    x = rng.uniform(size=(300, 2))
    model = KAN([2, 1], dtype=torch.float64)
    model.fit(x, y := x[:, 0] + 5 * x[:, 1])
    model.cut_input(1)
    np.testing.assert_allclose(model.predict(x)[:, 0], x[:, 0] + 5 * x[:, 1].mean(), atol=1e-5)
    model.fit(x, y, optimizer="adam", steps=2)
    np.testing.assert_allclose(model.predict(x * [1, 0]), model.predict(x))


def test_removing_dead_nodes_changes_nothing(rng):
    model, x = KAN([2, (2, 2), 3, 1], dtype=torch.float64), rng.normal(size=(50, 2))
    model.cut_node(1, 2, x)
    for i in range(2):
        model.cut_edge(0, i, 0, x)
    before = model.predict(x)
    model.prune(0, x)
    assert model.widths == [2, (1, 1), 3, 1]
    np.testing.assert_allclose(model.predict(x), before)


def test_a_network_with_everything_cut_is_a_constant(sparse, toy):
    for column in range(2):
        sparse.cut_input(column)
    sparse.prune()
    np.testing.assert_allclose(sparse.predict(toy[0]), float(sparse.formula()))
    assert not sparse.importance().inputs.any()


CURVES = {
    **dict.fromkeys(
        ["x", "x^2", "x^3", "x^4", "abs", "exp", "sin", "tanh", "cosh", "sinh", "atan", "gaussian"], (1.3, -2.1)
    ),
    **dict.fromkeys(["1/x", "1/x^2", "sqrt", "1/sqrt", "log"], (1.0, 0.2)),
    "tan": (0.7, -1.0),
    "asin": (0.6, -0.85),
}


@pytest.mark.parametrize("name", CURVES)
def test_each_function_is_matched_and_written(name):
    chosen, (a, b), x = functions.FUNCTIONS[name], CURVES[name], np.linspace(0, 3, 96)
    y = chosen.compute(torch.from_numpy(a * x + b)).numpy()
    assert [float(chosen.write(sympy.Float(u))) for u in (a * x + b)[::19]] == pytest.approx(y[::19])
    found = max((match(other, 1000 * x + 5, 3 - 2 * y) for other in functions.FUNCTIONS), key=lambda one: one.merit)
    assert found.function == name
    fitted = found.c * chosen.compute(torch.from_numpy(found.a * (1000 * x + 5) + found.b)).numpy() + found.d
    np.testing.assert_allclose(fitted, 3 - 2 * y, atol=1e-4 * np.ptp(y))


def test_suggestions_are_in_the_users_units(rng):
    model, x = KAN([1, 1], grid=20), rng.uniform(200, 900, 500)
    model.fit(x, np.sin(x / 50))
    best = model.suggest_symbolic(0, 0, 0)[0]
    assert (best.function, abs(best.a)) == ("sin", pytest.approx(1 / 50, rel=1e-3))


def test_the_formula_computes_what_the_model_computes(motley):
    model, x = motley
    x = np.concatenate([x, 3 * x - 2 * x.mean(0)])
    np.testing.assert_allclose(by_formula(model, x), model.predict(x), rtol=1e-7, atol=1e-7)
    at_row = dict(zip(sympy.symbols(model.names()), x[0], strict=True))
    assert float(model.formula()[0].subs(at_row)) == pytest.approx(model.predict(x)[0, 0])


def test_two_models_splines_do_not_mix(rng):
    x = rng.normal(size=(5, 1))
    for model in (KAN([1, 1], seed=seed, dtype=torch.float64) for seed in range(3)):
        np.testing.assert_allclose(by_formula(model, x), model.predict(x)[:, 0])


def test_a_tolerance_shortens_the_constants(rng):
    model, x = KAN([1, 1]), rng.uniform(0, 2, 2000)
    model.fit(x, y := 3 * x**2 + 0.01 * rng.normal(size=2000))
    model.fix_symbolic(0, 0, 0, "x^2")
    model.fit(x, y)
    assert str(model.formula(["t"], tolerance=2e-3)) == "3*t**2" != str(model.formula(["t"]))


def test_names_stay_names(motley):
    names = ["__import__('os')", "a b", "lambda", "x"]
    assert {symbol.name for symbol in sum(motley[0].formula(names)).free_symbols} == set(names[:3])


def test_fixed_edges_stay_finite_on_new_inputs(rng):
    x = rng.uniform(1, 5, 200)
    for name in ("log", "sqrt", "1/x", "asin"):
        model = KAN([1, 1])
        model.fit(x, np.log(x))
        model.fix_symbolic(0, 0, 0, name)
        assert np.isfinite(model.predict([-100.0, 0.0, 1e6])).all()


def test_an_edge_that_matches_nothing_stays_a_spline(rng):
    x = rng.uniform(-1, 1, (600, 2))
    model = KAN([2, 1], grid=20)
    model.fit(x, np.sin(9 * x[:, 0] ** 3) + x[:, 1] ** 2)
    done = model.auto_symbolic()
    assert (list(done.left), done.fixed[0, 1, 0].function) == ([(0, 0, 0)], "x^2") and done.moved < 0.01
    assert "phi_0_0_0" in str(model.formula())


def test_unfixing_keeps_the_curve(motley):
    model, x = motley
    before = model.predict(x)
    model.unfix_symbolic(0, 1, 2)
    assert (1, 2) not in model.layers[0].symbols
    np.testing.assert_allclose(model.predict(x), before, atol=1e-8)


def test_users_add_functions(rng, monkeypatch):
    monkeypatch.setitem(functions.FUNCTIONS, "packet", None)  # So that it is removed afterwards.
    add_function("packet", lambda u: u * torch.sin(u), lambda u: u * sympy.sin(u))
    model, x = KAN([1, 1], grid=20, dtype=torch.float64), rng.uniform(-1, 4, 400)
    model.fit(x, y := 2 * x * np.sin(2 * x))
    model.auto_symbolic()
    model.fit(x, y)
    assert model.formula("t") == sympy.sympify("2*t*sin(2*t)")
    with pytest.raises(KanlpError, match="differ"):
        add_function("packet", torch.sin, sympy.cos)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.fix_symbolic(0, 0, 0, "sine"), "Did you mean 'sin'"),
        (lambda m: m.fix_symbolic(0, 2, 0, "sin"), "no layer 0 input 2"),
        (lambda m: m.cut_edge(2, 0, 0), "no layer 2"),
        (lambda m: m.cut_input("age"), "no input named 'age'"),
        (lambda m: (m.cut_edge(0, 0, 0), m.suggest_symbolic(0, 0, 0)), "is cut"),
        (lambda m: m.unfix_symbolic(0, 0, 0), "not fixed"),
        (lambda m: m.formula(["x"]), "2 different names"),
        (lambda m: KAN([2, 1]).prune(), "Pass x"),
    ],
)
def test_mistakes_are_named(sparse, call, message):
    with pytest.raises(KanlpError, match=message):
        call(sparse)


@pytest.mark.parametrize("seed", range(3))
def test_a_form_that_is_known_ahead(rng, seed):
    model, x = KAN([2, 1], seed=seed), rng.uniform(1, 5, (300, 2))
    model.fix_symbolic(0, 0, 0, "x^2")
    model.fix_symbolic(0, 1, 0, "log")
    model.fit(x, x[:, 0] ** 2 + np.log(x[:, 1]))
    assert model.formula(tolerance=1e-4) == sympy.sympify("x0**2 + log(Abs(x1))")


@pytest.mark.parametrize("rate", [-0.4, 0.4])
def test_an_exponential_of_years_does_not_overflow(rng, rate):
    model, x = KAN([1, 1], grid=10), rng.uniform(1990, 2020, (300, 1))
    model.fit(x, y := np.exp(rate * (x[:, 0] - 2000)))
    model.fix_symbolic(0, 0, 0, "exp")
    model.fit(x, y)
    np.testing.assert_allclose(by_formula(model, x), y, atol=1e-4 * y.max())
