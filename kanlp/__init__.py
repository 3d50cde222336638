"""Knowledge that people can read, check and edit. Names load on first use, so that start-up stays quick."""

from typing import TYPE_CHECKING

from kanlp.lazy import lazy_names

if TYPE_CHECKING:
    from kanlp.errors import KanlpError
    from kanlp.ilp.learn import learn
    from kanlp.ilp.program import Program
    from kanlp.kan import ASKAN, KAN, KANClassifier, KANLayer, KANRegressor
    from kanlp.logic.clauses import Atom
    from kanlp.models import load
    from kanlp.neural.program import NeuralProgram, train
    from kanlp.pages.report import report
    from kanlp.qa.masks.model import MaskModel
    from kanlp.qa.masks.train import train_masks
    from kanlp.qa.model import QuestionModel
    from kanlp.qa.train import train_questions
    from kanlp.science.pde.solution import Solution
    from kanlp.science.pde.solve import solve_pde
    from kanlp.science.tables.fit import fit
    from kanlp.science.tables.model import TableModel
    from kanlp.words.build import build_profiles
    from kanlp.words.estimator import ProfileTransformer
    from kanlp.words.profiles import Profiles

__all__ = [
    "ASKAN",
    "KAN",
    "Atom",
    "KANClassifier",
    "KANLayer",
    "KANRegressor",
    "KanlpError",
    "MaskModel",
    "NeuralProgram",
    "ProfileTransformer",
    "Profiles",
    "Program",
    "QuestionModel",
    "Solution",
    "TableModel",
    "build_profiles",
    "fit",
    "learn",
    "load",
    "report",
    "solve_pde",
    "train",
    "train_masks",
    "train_questions",
]

__getattr__, __dir__ = lazy_names(
    __name__,
    **dict.fromkeys(["ASKAN", "KAN", "KANClassifier", "KANLayer", "KANRegressor"], "kan"),
    Atom="logic.clauses",
    KanlpError="errors",
    ProfileTransformer="words.estimator",
    Profiles="words.profiles",
    build_profiles="words.build",
    MaskModel="qa.masks.model",
    train_masks="qa.masks.train",
    QuestionModel="qa.model",
    train_questions="qa.train",
    NeuralProgram="neural.program",
    train="neural.program",
    Program="ilp.program",
    learn="ilp.learn",
    load="models",
    report="pages.report",
    fit="science.tables.fit",
    TableModel="science.tables.model",
    solve_pde="science.pde.solve",
    Solution="science.pde.solution",
)
