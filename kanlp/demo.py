"""A tour of rules, word profiles and questions on small examples, with the command that repeats each step."""

import shlex
from collections.abc import Generator, Iterator
from pathlib import Path

from kanlp.errors import KanlpError
from kanlp.files.folders import write_text
from kanlp.files.notes import note
from kanlp.files.text import read_text
from kanlp.ilp.learn import learn
from kanlp.ilp.program import Program
from kanlp.ilp.reports import ShownRule
from kanlp.logic.bridge import run_problog
from kanlp.logic.printer import plain_text
from kanlp.logic.proofs import short
from kanlp.words.build import build_profiles

# A wheel carries the examples inside the package. In a checkout they stand beside it.
_PACKAGE = Path(__file__).parent
_HOME = _PACKAGE if (_PACKAGE / "programs").is_dir() else _PACKAGE.parent
EXAMPLES, CORPORA = _HOME / "programs", _HOME / "corpora"
VERBS = "fly,sing,swim,dive,climb,dig,graze,run,hunt,crawl"
QUESTIONS = ("Where does the food of an owl live?", "Can an otter swim?", "How heavy is a whale?")


def tour(folder: Path) -> Iterator[str]:
    """The text of the tour, piece by piece. Facts, models and the export are left in the folder."""
    family, newcomers, mutations = (_copied(name, folder) for name in ("family.pl", "family-new.pl", "mutations.tsv"))
    animals = _copied("animals.txt", folder, CORPORA)
    about_animals = _copied("animals.tsv", folder), _copied("animal-questions.tsv", folder)

    yield "1. A family. The facts are complete, so a few crisp rules explain them."
    model = folder / "family"
    program = yield from _learned(family, "grandparent", model)
    goal = "grandparent(X, elizabeth_ii)"
    yield _command("query", model, goal, "--facts", newcomers, "--why")
    yield from map(str, program.with_facts(newcomers).query(goal, why=True))

    yield "\n2. Mutations, proteins and diseases. Some facts are missing, so the rules get probabilities."
    model = folder / "mutations"
    program = yield from _learned(mutations, "predisposes_to", model)
    goal = "predisposes_to(brca1_5382insc, X)"
    yield _command("query", model, goal, "--new", "--top", "1", "--why")
    (best,) = program.query(goal, new=True, top=1, why=True)
    yield str(best)

    yield "\n3. Stock ProbLog gives the same probability from the export."
    exported = folder / "mutations.pl"
    yield _command("export", model, "--query", best.text, "-o", exported)
    results = run_problog(program.export(exported, queries=[best.text]))
    yield "$ " + shlex.join(["problog", str(exported)])
    yield from (f"{short(probability):<9} {plain_text(atom)}" for atom, probability in results.items())

    yield "\n4. A few model-written pages about animals. A noun's meaning is its closeness to each of some verbs."
    yield from _profiled(animals, folder / "animals")

    yield "\n5. Questions in English. The facts do not mention otters, so their profile has to make a guess."
    yield from _asked(*about_animals, folder / "animals", folder / "answers")


def _profiled(corpus: Path, model: Path) -> Iterator[str]:
    yield _command("profiles", "build", corpus, "--verbs", VERBS, "--size", "10", "-o", model)
    profiles = build_profiles(corpus, verbs=VERBS, size=10)
    profiles.save(model)
    yield str(profiles.summary)
    yield _command("profiles", "show", model, "otter")
    yield str(profiles.profile("otter"))
    yield _command("profiles", "similar", model, "lion", "--top", "4")
    yield from map(str, profiles.similar("lion", top=4))
    for pair in ("otter", "seal"), ("otter", "horse"):
        yield _command("profiles", "compare", model, *pair)
        yield str(profiles.compare(*pair))


def _asked(facts: Path, questions: Path, profiles: Path, model: Path) -> Iterator[str]:
    yield _command("qa", "train", facts, "--questions", questions, "--profiles", profiles, "-o", model)
    note("Loading PyTorch, and training a KAN.")
    from kanlp.qa.train import train_questions  # The steps before need not wait for torch.

    trained = train_questions(facts, questions, profiles=profiles)
    trained.save(model)
    yield str(trained.summary)
    for question in QUESTIONS:
        yield _command("qa", "ask", model, question)
        yield str(trained.ask(question))


def _copied(name: str, folder: Path, source: Path = EXAMPLES) -> Path:
    copy, text = folder / name, read_text(source / name)
    if copy.exists() and read_text(copy) != text:
        raise KanlpError(f"{copy}: the demo would overwrite this file. Choose another folder with -o.")
    write_text(copy, text)
    return copy


def _learned(facts: Path, target: str, model: Path) -> Generator[str, None, Program]:
    yield _command("learn", facts, "--target", target, "-o", model)
    program = learn(facts, target)
    program.save(model)
    yield str(program.summary)
    yield _command("show", model)
    yield "\n".join([ShownRule.HEADING, *map(str, program.show())])
    return program


def _command(*words: str | Path) -> str:
    return "\n$ " + shlex.join(["kanlp", *map(str, words)])
