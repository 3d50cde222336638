"""From facts, and questions with their answers, to a model."""

from typing import Any

from kanlp import models
from kanlp.errors import KanlpError
from kanlp.fields import check_known
from kanlp.files.notes import listed, note
from kanlp.files.reading import Reading
from kanlp.ilp.program import Program
from kanlp.kan.threads import limited_threads
from kanlp.logic.facts import read_facts
from kanlp.logic.sources import Source
from kanlp.logic.store import Store
from kanlp.progress import Report, unreported
from kanlp.qa.knowledge import LONGEST, Knowledge
from kanlp.qa.lessons import Lesson, chains_of, explain
from kanlp.qa.lexicon import Lexicon, word_table
from kanlp.qa.model import Parts, QuestionModel, knowledge_of
from kanlp.qa.network import Chooser, Layers, kan_layer
from kanlp.qa.pairs import Questions, read_pairs
from kanlp.qa.parses import Names, Wording
from kanlp.qa.reports import Summary
from kanlp.qa.settings import Settings
from kanlp.qa.teach import teach
from kanlp.words.profiles import Profiles, open_profiles


def train_questions(
    facts: Source | Program | QuestionModel,
    questions: Questions,
    *,
    profiles: Profiles | models.PathLike | None = None,
    progress: Report | None = None,
    **settings: Any,
) -> QuestionModel:
    """Learn which query each question means.

    In the place of `facts` may stand a learned program, whose rules then add answers, or a model of questions,
    which then learns these as well. With `profiles` from a large corpus it reads new words and makes guesses.

    `settings` are `seed`, `jobs` and the fields of `Reading`.
    """
    reading, report = Reading.take(settings), progress or unreported
    check_known(settings, Settings)
    chosen, pairs, source = Settings(**settings), read_pairs(questions, reading.encoding), _opened(facts)
    earlier = source.parts if isinstance(source, QuestionModel) else None
    given = open_profiles(profiles) if profiles is not None else earlier.lexicon.given if earlier else None
    knowledge = earlier.knowledge if earlier else _knowledge(source, reading)
    report("finding queries", 0.05)
    lessons, unexplained = explain(pairs, Names(knowledge), earlier.lessons if earlier else {})
    if len(unexplained) == len(pairs):
        raise KanlpError(
            f"{pairs[0].place}: no chain of up to {LONGEST} relations leads from a name in {pairs[0].question!r} to "
            "its answers, and the same goes for all the questions. Check that they spell names as the facts do."
        )
    report("training the network", 0.5)
    with limited_threads(chosen.jobs):
        return taught(knowledge, lessons, given, chosen.seed, [(pair.place, pair.question) for pair in unexplained])


def taught(
    knowledge: Knowledge,
    lessons: dict[Wording, Lesson],
    given: Profiles | None,
    seed: int,
    unexplained: list[tuple[str, str]],
    layers: Layers = kan_layer,
) -> QuestionModel:
    """The network always starts afresh on all wordings, old and new. That takes seconds, and forgets nothing."""
    chains = chains_of(lessons.values(), 2 * len(knowledge.relations))
    words, table = word_table(lessons, given, seed)
    lexicon, network = Lexicon(words, lessons, chains, given), Chooser(table, chains, seed, layers)
    teach(network, lessons, lexicon, chains, seed)
    queries = len({(own.mode, own.best(chains)) for own in lessons.values()})
    summary = Summary(sum(own.questions for own in lessons.values()), len(lessons), queries, len(words), unexplained)
    return QuestionModel(Parts(knowledge, lessons, chains, lexicon, network, summary))


def _opened(facts: Any) -> Any:
    if (saved := models.saved_model(facts)) is None:
        return facts
    if not isinstance(model := models.load(saved), Program | QuestionModel):
        raise KanlpError(f"{saved}: a model of kind {model.kind!r} holds no facts.")
    return model


def _knowledge(source: Any, reading: Reading) -> Knowledge:
    if isinstance(source, Program):
        knowledge = knowledge_of(source)
    else:
        knowledge = Knowledge(Store().with_facts(read_facts(source, reading).relations))
    if not knowledge.relations:
        raise KanlpError("Questions are about relations of two arguments, and the facts have none.")
    if others := sorted(name for name, arity in knowledge.facts.relations if arity != 2):
        note(f"Questions follow relations of two arguments only, and not {listed(others)}.")
    return knowledge
