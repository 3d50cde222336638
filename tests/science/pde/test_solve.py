import json

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import kanlp

SQUARE, LINE = {"x": [0, 1], "t": [0, 1]}, {"x": [0, 1]}


def solve(equation, domain, conditions, aim=1e-3, **more):
    return kanlp.solve_pde({"equation": equation, "domain": domain, "conditions": conditions, **more}, aim=aim, jobs=1)


def error(solution, exact):
    x = np.random.default_rng(7).uniform(*solution.view.box, (500, len(solution.view.variables)))
    return np.linalg.norm(solution.predict(x) - exact(*x.T)) / np.linalg.norm(exact(*x.T))


@pytest.mark.parametrize(
    ("equation", "domain", "conditions", "exact"),
    [
        (
            "u_tt = u_xx",
            SQUARE,
            {"boundary": 0, "initial": [0, "pi*sin(pi*x)"]},
            lambda x, t: np.sin(np.pi * x) * np.sin(np.pi * t),
        ),
        (
            "u_t + u_x = 0",
            SQUARE,
            {"periodic": "x", "initial": "cos(2*pi*x)"},
            lambda x, t: np.cos(2 * np.pi * (x - t)),
        ),
        ("u_t + u*u_x = 0", SQUARE, ["u(x, 0) = x", "u(0, t) = 0"], lambda x, t: x / (1 + t)),
        ("u_xx/1000 + u_x = 0", LINE, ["u(0) = 0", "u(1) = 1"], lambda x: 1 - np.exp(-1000 * x)),
        (
            "laplacian(u) = 0",
            {"x": [0, 2e-6], "y": [0, 1e-6]},
            {
                "x = 0": "u_x = 1e15*cos(1e6*y)",
                "x = 2e-6": "1e6*u = u_x",
                "y = 0": "u_y = 0",
                "y = 1e-6": "1e9*exp(1e6*x)*cos(1)",
            },
            lambda x, y: 1e9 * np.exp(1e6 * x) * np.cos(1e6 * y),
        ),
    ],
    ids=["velocity", "periodic", "nonlinear", "boundary layer", "Neumann and Robin in odd units"],
)
def test_solutions_match_closed_forms(equation, domain, conditions, exact):
    solution = solve(equation, domain, conditions)
    assert solution.summary.converged and error(solution, exact) < 1e-3


def test_an_oscillator_is_followed_from_its_start():
    solution, times = (
        solve("x'' + x = 2*(1 - x^2)*x'", {"t": [0, 10]}, ["x(0) = 2", "x'(0) = 0"], 1e-4),
        np.arange(11.0),
    )
    steps = solve_ivp(
        lambda t, y: [y[1], 2 * (1 - y[0] ** 2) * y[1] - y[0]], (0, 10), [2, 0], t_eval=times, rtol=1e-9, atol=1e-9
    )
    assert solution.predict(times) == pytest.approx(steps.y[0], abs=1e-3)
    assert solution.predict({"t": times}, derivative="t") == pytest.approx(steps.y[1], abs=1e-3)


def test_a_jump_at_a_corner_is_solved_and_reported():
    solution = solve("laplacian(u) = 0", {"x": [0, 1], "y": [0, 1]}, {"y = 1": 4, "boundary": 0}, 2e-2)
    assert solution.predict([[0.5, 0.5]]) == pytest.approx(1, abs=0.01)  # A quarter, by symmetry.
    assert solution.summary.jumps == ["x = 0, y = 1", "x = 1, y = 1"]


def test_typeset_primes_are_derivatives():
    solution = solve("y\N{DOUBLE PRIME} = 2", LINE, ["y(0) = 0", "y\N{RIGHT SINGLE QUOTATION MARK}(0) = 1"])
    assert solution.predict([1]) == pytest.approx([2])


def test_the_exact_solution_only_measures():
    right, wrong = (solve("u' = u", LINE, ["u(0) = 1"], exact=exact) for exact in ("exp(x)", "2*exp(x)"))
    assert np.array_equal(right.predict([0.3]), wrong.predict([0.3])) and wrong.summary.converged
    assert (right.summary.relative_error, wrong.summary.relative_error) == pytest.approx((0, 0.5), abs=1e-6)


def test_a_constant_is_inferred_from_noisy_measurements():
    rng = np.random.default_rng(0)
    x, t = rng.random((2, 300))
    u = np.exp(-0.2 * np.pi**2 * t) * np.sin(np.pi * x) + 0.01 * rng.normal(size=300)
    given = {"unknowns": {"D": 5}, "measurements": {"x": x, "t": t, "u": u}}
    solution = solve("u_t = D*u_xx", SQUARE, {"boundary": 0, "initial": "sin(pi*x)"}, **given)
    assert solution.summary.converged and solution.summary.unknowns == pytest.approx({"D": 0.2}, rel=0.01)


@pytest.mark.parametrize(("equation", "settled"), [("u' = -a/b*u + 1", False), ("u' = -a*u + b", True)])
def test_constants_that_make_up_for_each_other_are_not_inferred(equation, settled):
    x = np.linspace(0, 1, 30)
    given = {"unknowns": {"a": 1, "b": 2}, "measurements": {"x": x, "u": (1 - np.exp(-3 * x)) / 3}}
    summary = solve(equation, LINE, ["u(0) = 0"], **given).summary
    assert summary.converged == settled
    assert summary.unknowns == pytest.approx({"a": 3, "b": 1}, rel=1e-3) if settled else "a and b" in summary.failure


def test_many_periods_are_rebuilt_from_measurements_alone():
    def wave(x, t):
        return np.sin(40 * (x - t)) + 0.5 * np.cos(25 * (x + t))

    x, t = np.random.default_rng(0).random((2, 300))
    solution = solve("u_tt = u_xx", SQUARE, [], measurements={"x": x, "t": t, "u": wave(x, t)})
    assert solution.summary.held_out == 30 and error(solution, wave) < 0.01


@pytest.mark.parametrize(
    ("equation", "conditions"),
    [("u'' = 1", ["u'(0) = 0", "u'(1) = 0", "u(0) = 0"]), ("u'' + pi^2*u = 1", {"boundary": 0})],
    ids=["contradictory", "resonant"],
)
def test_a_problem_with_no_solution_does_not_converge(equation, conditions):
    summary = solve(equation, LINE, conditions, solver={"time": 0.5}).summary
    assert not summary.converged and "over the tolerance" in summary.failure


def test_a_small_residual_does_not_excuse_a_large_error():
    """The finest grid lets a hundred periods die away slowly, which hardly shows in the residual."""
    given = {"exact": "cos(t)", "solver": {"time": 600}}
    summary = solve("y'' + y = 0", {"t": [0, 850]}, ["y(0) = 1", "y'(0) = 0"], **given).summary
    assert summary.residual < 1e-2 < summary.relative_error
    assert not summary.converged and "estimated error" in summary.failure


def test_measurements_that_contradict_the_equation_do_not_converge():
    x = np.linspace(0, 1, 40)
    more = {"measurements": {"x": x, "u": np.sin(7 * x)}, "solver": {"time": 0.5, "tolerance": 0.5}}
    assert "measurements are missed" in solve("u'' = 0", LINE, [], **more).summary.failure


def test_the_command_saves_a_model_that_predicts(cli, examples, tmp_path):
    (found,) = map(
        json.loads, cli("pde", examples / "poisson.toml", "-o", "m", "--aim", 1e-4, "--json").stdout.splitlines()
    )
    assert found["converged"] and found["relative_error"] < 1e-5
    assert (tmp_path / "m" / "solution.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "points.csv").write_text("y,x\n0.5,-0.25\n0,1.5\n")
    inside, outside = map(json.loads, cli("predict", "m", "points.csv", "--json").stdout.splitlines())
    assert inside["prediction"] == pytest.approx(-(0.5**0.5), abs=1e-5)
    assert (inside["outside"], outside["outside"]) == ([], ["x"])
    assert "Only rules have proofs" in cli("predict", "m", "points.csv", "--why", status=2).stderr
    (tmp_path / "gap.csv").write_text("y,x\n0.5,-0.25\n0,\n")
    assert "gap.csv, line 3: 'x' needs a number" in cli("predict", "m", "gap.csv", status=2).stderr
    assert "u for x from -1 to 1, y from -1 to 1" in cli("show", "m").stdout
    kanlp.load("m").save("again")
    assert all(
        file.read_bytes() == (tmp_path / "again" / file.name).read_bytes() for file in (tmp_path / "m").iterdir()
    )


def test_the_papers_network_is_compared_with_a_plain_one(cli, examples):
    printed = cli("pde", examples / "pde" / "poisson-small.toml", "-o", "m", "--compare", "--json", "--jobs", 1).stdout
    turned, plain = map(json.loads, printed.splitlines())
    assert [(run["model"], run["shape"], run["grid"]) for run in (turned, plain)] == [
        ("asKAN", [2, 3, 1], 5),
        ("KAN", [2, 3, 1], 5),
    ]
    assert turned["mse"] < 1e-4 and kanlp.load("m").network.rotation is not None


def test_a_run_that_did_not_converge_exits_with_1(cli, examples):
    result = cli("pde", examples / "pde" / "helmholtz.toml", "-o", "m", "--time", 0, status=1)
    assert "Not converged: the residual of" in result.stdout and "more time" in result.stdout
    assert not kanlp.load("m").summary.converged
