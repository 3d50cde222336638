"""The ladder of fans: sums of curves along ever more directions, with a focus where that helps."""

import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from kanlp.science.pde.focus import Focus, Stretch, centred
from kanlp.science.pde.marching import marched
from kanlp.science.pde.networks import fan
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.search import Search, Stage

DEGREE = 7
#: Directions and intervals, by the number of variables. The cost of a stage is the cube of their product.
RUNGS = {
    1: [(1, 24), (1, 48), (1, 128), (1, 400), (1, 1200)],
    2: [(16, 10), (24, 18), (36, 30), (48, 42), (60, 52)],
    3: [(45, 2), (78, 5), (120, 8), (171, 11)],
    4: [(56, 1), (120, 1), (220, 3)],
}
LINEAR = 3, 1e-12  # Steps and first damping. The later steps mend what the first loses to damping and rounding.
NEWTON = 12, 1e-8  # The same, for a nonlinear problem that starts from an earlier guess.
COLD = 30, 1e-3  # And for one that starts from nothing.
#: A second rung that scores under this gets no focus. With more variables the search for one costs more.
SMOOTH = {1: 1e-4, 2: 5e-3, 3: 0.15, 4: 0.5}
LOST = 5e-2  # One that scores over this may have taken a wrong course in time.
WIDTHS = 0.1, 0.01  # Of a focus, in half ranges. The best is then narrowed or widened.
WORTH = 0.8  # A change of focus must lower the score to this share.
FOCUS_SHARE = 0.3  # Of the time that is left, the most that looking for a focus may take.


def fans(search: Search) -> Iterator[Stage]:
    trainer, focus = search.trainer, Focus()
    rungs = RUNGS[count := trainer.problem.box.shape[1]]
    yield Stage(_name(rungs[0], focus), _solved(search, rungs[0], focus, search.best), promising=True)
    cost = 0.0  # Of the last rung: seconds for each cubed weight.
    for n, rung in enumerate(rungs[1:]):
        start, cubed = time.monotonic(), (rung[0] * (rung[1] + DEGREE)) ** 3
        if n > 1 and cost * cubed > trainer.seconds_left:
            return
        guess = _solved(search, rung, focus, search.best)
        cost = (time.monotonic() - start) / cubed
        cheap = count <= 2 and n < len(rungs) - 3
        if n == 0 and search.score(guess) > SMOOTH[count]:
            yield Stage(_name(rung, focus), guess, promising=count <= 3)
            if (followed := _followed(search, guess, rungs[3] if count == 1 else rung)) is not None:
                yield Stage("fan, from the start on", guess := followed, promising=True)
            if search.score(guess) > SMOOTH[count] and (
                focus := trainer.scales.jumps.focus(trainer.problem.box) or _best_focus(search, rungs[0])
            ):
                guess = _solved(search, rung, focus, search.best)
        yield Stage(_name(rung, focus), guess, promising=cheap)


def _name(rung: tuple[int, int], focus: Focus) -> str:
    return f"fan of {rung[0]}, grid {rung[1]}" + ", focused" * bool(focus)


def _solved(search: Search, rung: tuple[int, int], focus: Focus, earlier: Guess | None) -> Guess:
    trainer = search.trainer
    guess = fan(trainer, *rung, DEGREE, focus)
    if trainer.problem.linear:
        return trainer.train(guess, *LINEAR, focus)
    if earlier is not None:
        return trainer.train(trainer.imitate(guess, earlier, 1, NEWTON[1], focus), *NEWTON, focus)
    if trainer.known is not None:  # While the solution is flat, no unknown constant has any effect.
        guess = trainer.train(guess, 1, COLD[1] * 1e-3, equation=False)
    return trainer.train(guess, *COLD)


def _followed(search: Search, guess: Guess, rung: tuple[int, int]) -> Guess | None:
    trainer, variable = search.trainer, search.trainer.problem.evolves_in
    if variable is None or trainer.problem.linear or trainer.known is not None or search.score(guess) < LOST:
        return None
    return marched(trainer, fan(trainer, *rung, DEGREE), variable)


def _best_focus(search: Search, rung: tuple[int, int]) -> Focus:
    """Try small fans, with one variable stretched after another."""
    trainer, earlier, count = search.trainer, search.best, search.trainer.problem.box.shape[1]
    assert earlier is not None
    reserve = (1 - FOCUS_SHARE) * trainer.seconds_left
    plain = best = (Stretch(),) * count
    lowest = search.score(_solved(search, rung, (), earlier))

    def improves(focus: Focus) -> bool:
        nonlocal best, lowest
        if (
            trainer.seconds_left < reserve
            or (score := search.score(_solved(search, rung, focus, earlier))) > WORTH * lowest
        ):
            return False
        best, lowest = focus, score
        return True

    def changed(i: int, stretch: Stretch) -> Focus:
        return (*best[:i], stretch, *best[i + 1 :])

    # Time comes first, as its start is most often the steep place.
    for i in sorted(range(count), key=lambda i: i != trainer.problem.notation.time):
        for centres in dict.fromkeys([(-1.0,), (1.0,), (-1.0, 1.0), *_hot_spots(search, earlier, i)]):
            for width in WIDTHS:
                improves(changed(i, Stretch(centres, width)))
        for factor in (1 / 3, 3) if best[i].centres else ():
            while improves(changed(i, replace(best[i], width=best[i].width * factor))):
                pass
    for width in WIDTHS:  # A corner gains only when all its variables are stretched.
        improves(tuple(stretch if stretch.centres else Stretch((-1.0, 1.0), width) for stretch in best))
    return () if best == plain else best


def _hot_spots(search: Search, guess: Guess, i: int) -> Iterator[tuple[float]]:
    """Where along a variable the guess is steepest, and where its residual is largest, unless at an end."""
    inside, ends = search.trainer.fresh[0], search.trainer.problem.box[:, i]
    slopes = guess.at(inside.points[0], (i,))
    for sizes in (slopes, inside.residuals(inside.derivatives(guess.network), guess.constants)):
        largest = inside.points[0, np.argsort(-np.abs(sizes))[:15], i]
        if abs(centre := round(float(centred(ends, np.median(largest))), 2)) < 0.95:
            yield (centre,)
