"""The ladders of networks with a hidden layer. They are nonlinear in their weights, and need far fewer of them."""

import copy
from collections.abc import Iterator

from kanlp.science.pde.networks import layered, ripple, spread_directions, turned_axes
from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.search import Search, Stage
from kanlp.science.pde.training import FEWEST
from kanlp.science.pde.waves import plane_waves

FIRST = 5, 5  # Grid and degree.
FINER = (10, 7), (20, 7)
START_STEPS = 15
STARTS, FINALISTS = 10, 3  # For a small network, whose fate its first weights decide.
STEPS = 60
COLD, WARM = 1e-2, 1e-6  # First dampings.
GAIN = 0.7  # A network trains on while each stage lowers its score to this share.
KINKED = 4000, 150  # Points for cubic splines, whose residual has kinks that fewer would miss.
USABLE = 0.3  # An earlier guess that scores under this is worth starting from.
RIPPLE_NODES = 5  # As in the asKAN paper.


def layers(search: Search) -> Iterator[Stage]:
    """With `hidden`, the paper's shape: as many directions as variables. Otherwise twice as many, and more nodes."""
    trainer, settings = search.trainer, search.settings
    count = trainer.problem.box.shape[1]
    size = settings.grid or FIRST[0], settings.degree or FIRST[1]

    def start(hidden: int) -> Guess:
        wide = settings.hidden is None and count > 1
        directions = spread_directions(2 * count, count, trainer.rng) if wide else turned_axes(count, trainer.rng)
        guess = layered(trainer, directions if settings.rotate else None, hidden, *size)
        if search.best is not None and search.score(search.best) < USABLE:
            guess = trainer.imitate(guess, search.best, START_STEPS, COLD)
        elif trainer.known is not None:
            guess = trainer.train(guess, START_STEPS, COLD, equation=False)
        return trainer.train(guess, START_STEPS, COLD)

    for hidden in [settings.hidden] if settings.hidden else [2 * count + 2, 4 * count + 4]:
        starts = sorted((start(hidden) for _ in range(STARTS if settings.hidden else 1)), key=search.score)
        guess = min((trainer.train(each, STEPS, COLD) for each in starts[:FINALISTS]), key=search.score)
        yield from _refined(
            search, guess, [(settings.grid or grid, settings.degree or degree) for grid, degree in FINER]
        )


def ripples(search: Search) -> Iterator[Stage]:
    """Only for measurements that hold a plane wave of many periods."""
    trainer, settings = search.trainer, search.settings
    hidden = settings.hidden or RIPPLE_NODES
    if trainer.known is None or (waves := plane_waves(trainer.problem.box, trainer.known, hidden, trainer.rng)) is None:
        return
    guess = ripple(trainer, waves, settings.degree or FIRST[1], settings.rotate)
    trainer.rescale(guess)
    # The phases learn first. Free outer curves would fit each measurement, and swing where there is none.
    guess.network.layers[-1].requires_grad_(False)
    for stage in _refined(search, trainer.train(guess, START_STEPS, COLD, equation=False), []):
        yield stage._replace(name=f"phases of {stage.name}", promising=True)
    guess = copy.deepcopy(stage.guess)
    guess.network.requires_grad_()
    yield from _refined(search, guess, [])


def _refined(search: Search, guess: Guess, finer: list[tuple[int, int]]) -> Iterator[Stage]:
    """Train as long as it pays, and then again on each finer grid."""
    for size in dict.fromkeys([_size(guess), *finer]):
        if size != _size(guess):
            guess = Guess(copy.deepcopy(guess.network), guess.constants)
            guess.network.refine(*size)
        while True:
            before, guess = guess, search.trainer.train(guess, STEPS, WARM, fewest=KINKED if size[1] == 3 else FEWEST)
            yield Stage(f"{guess.network.widths}, grid {size[0]}, degree {size[1]}", guess)
            if not search.score(guess) < GAIN * search.score(before):
                break


def _size(guess: Guess) -> tuple[int, int]:
    return guess.network.layers[-1].grid, guess.network.layers[-1].degree
