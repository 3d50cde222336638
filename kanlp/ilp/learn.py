"""From facts to a program."""

from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.files.reading import Reading
from kanlp.ilp.assemble import assemble
from kanlp.ilp.clock import Clock
from kanlp.ilp.induce.outcome import induce
from kanlp.ilp.inputs import read_inputs
from kanlp.ilp.naming import Names
from kanlp.ilp.prior import PriorSource
from kanlp.ilp.profiles import Offer, ProfileSource
from kanlp.ilp.program import Program
from kanlp.ilp.search import search
from kanlp.ilp.settings import Settings
from kanlp.ilp.validation import checked
from kanlp.logic.sources import Source
from kanlp.progress import Report


def learn(
    facts: Source = (),
    targets: str | Iterable[str] = (),
    *,
    examples: Source | None = None,
    valid: Source | None = None,
    names: Names | None = None,
    prior: PriorSource | None = None,
    bar: str | Iterable[str] = (),
    profiles: ProfileSource | None = None,
    progress: Report | None = None,
    started: float | None = None,
    **settings: Any,
) -> Program:
    """Learn rules for some predicates, or for all that are unary or binary.

    With `examples`, or a Popper folder, the facts are only background. A target that heads a column
    of a table is learned from the other columns.

    `valid` facts guide settings and never enter the program. Without them some facts are held out,
    and return at the end. With examples or a table, `valid` is only scored. `names` gives labels for ids.

    `prior` holds rules to keep and to learn around: a file, a model's folder, or text. No learned
    body reads a predicate in `bar`.

    `profiles` are word profiles, or their folder. Rules may read their values for the names in the data,
    and the program answers for all their nouns. With `examples` too, no facts are needed.

    `settings` are the fields of `Settings` and `Reading`; `time` counts from `started`, a
    reading of `time.monotonic`, or from now. Ctrl-C during the search returns the best program so far.
    """
    reading = Reading.take(settings)
    check_known(settings, Settings)
    chosen = Settings(**settings)
    clock = Clock.of(chosen.time, started)
    offer = None if profiles is None else Offer(profiles)
    inputs = read_inputs(
        facts, targets, reading, examples=examples, valid=valid, names=names, prior=prior, bar=bar, offer=offer
    )
    valid = checked(valid, inputs, reading) if valid is not None and inputs.examples else None
    if inputs.examples and (chosen.scheduler or chosen.memory is not None):
        raise KanlpError("--scheduler and --memory are for facts that are their own examples, not for labelled ones.")
    with clock.stopped_by_interrupt():
        outcome = (induce if inputs.examples else search)(inputs, chosen, clock, progress or (lambda name, share: None))
        contents = assemble(inputs, replace(outcome, interrupted=clock.stopped.is_set()), chosen)
        program = Program(contents)
    if valid is None or outcome.training is None:
        return program
    accuracy = getattr(program.evaluate(valid, **asdict(reading)), "accuracy", None)
    summary = replace(contents.summary, training=replace(outcome.training, valid_accuracy=accuracy))
    return Program(contents._replace(summary=summary))
