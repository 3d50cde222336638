"""Following a nonlinear solution from its start. Trained on all times at once, it can settle on a wrong course."""

from kanlp.science.pde.residuals import Guess
from kanlp.science.pde.training import Trainer

FIRST_STRIDE, LEAST_STRIDE = 1 / 16, 1 / 512  # Shares of the whole time.
GROWTH = 1.5  # Of the stride, after one that went well.
# The score that a stride must reach. Early errors grow, so it is strict where a fan can afford that.
FOLLOWED_ON_LINE, FOLLOWED = 1e-3, 3e-2
STEPS, DAMPING = 8, 1e-10
TIME_SHARE = 0.4  # Of the seconds that are left.


def marched(trainer: Trainer, fan: Guess, variable: int) -> Guess | None:
    """Train a fan up to an ever later time, unless it loses the solution on the way."""
    reserve, window = (1 - TIME_SHARE) * trainer.seconds_left, trainer
    guess, start, done, stride = fan, fan, 0.0, FIRST_STRIDE
    while done < 1:
        if stride < LEAST_STRIDE or trainer.seconds_left < reserve:
            return None
        wider = window.until(variable, min(done + stride, 1))
        trial = wider.train(start, STEPS, DAMPING)
        if wider.judge(trial, own_scales=True).score < (FOLLOWED_ON_LINE if len(trainer.box.T) == 1 else FOLLOWED):
            guess, window, done, stride = trial, wider, done + stride, GROWTH * stride
            window.rescale(guess)
            start = trainer.imitate(fan, guess, 2, DAMPING, within=window.box)
        else:
            stride /= 2
    return guess
