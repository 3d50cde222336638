"""The child process that reads a neural program with ProbLog, and compiles its goals."""

import os
import sys
from collections import Counter
from functools import partial, reduce
from itertools import count
from typing import Any

from problog.engine import DefaultEngine
from problog.eval_nodes import EvalDefine
from problog.formula import LogicDAG, LogicFormula
from problog.logic import Clause, Term, Var, is_ground
from problog.program import PrologString, SimpleProgram

from kanlp.errors import KanlpError
from kanlp.logic.bridge import BLAME, Job
from kanlp.logic.stock import terms
from kanlp.logic.stock.child import serve
from kanlp.logic.stock.faults import heads, unbound_choice
from kanlp.logic.stock.guards import Guard
from kanlp.neural.clauses import Rewriter
from kanlp.neural.compile import Compiler
from kanlp.neural.modes import Modes
from kanlp.neural.outline import FALSE, READING_NAMES, Compiled, Outline

#: The busiest predicate is made known after so many calls and answers, in case time runs out.
CALLS = 100


def work(job: Job, guard: Guard) -> Outline | list[Compiled | None]:
    """With no goals, the program's outline."""
    sys.setrecursionlimit(100_000)
    program = guard.parse(job.text, job.file)
    rewriter = Rewriter(program, guard)
    if job.goals is None:
        return _outline(rewriter)
    rewritten = SimpleProgram()
    vars(rewritten).update({name: getattr(program, name) for name in ("source_root", "source_files", "line_info")})
    for statement in rewriter.grounded:
        rewritten.add_statement(statement)
    _watch()
    engine = DefaultEngine()
    engine.handle_nonground = partial(unbound_choice, guard)
    database = engine.prepare(rewritten)
    return [_compiled(goal, engine, database.extend(), rewriter) for goal in job.goals]


class _Formula(LogicFormula):  # type: ignore[misc]
    """Remembers each choice's own atom, since a query's name takes its place."""

    def __init__(self) -> None:
        super().__init__()
        self.atoms: dict[Any, Any] = {}

    def add_atom(self, identifier: Any, probability: Any, group: Any = None, name: Any = None, **more: Any) -> Any:
        self.atoms.setdefault(identifier, name)
        return super().add_atom(identifier, probability, group, name, **more)


def _watch() -> None:
    """Count each predicate's calls and answers, since a recursion may run away with either."""
    work, clock = Counter[str](), count()

    def counted(method: Any) -> Any:
        def run(self: Any, *args: Any, **settings: Any) -> Any:
            node = settings["node"] if method.__name__ == "__init__" else self.node
            if not str(node.functor).startswith(("body_", "kanlp")):
                work[f"{node.functor}/{node.arity}"] += 1
                if next(clock) % CALLS == 0:
                    _blame(work.most_common(1)[0][0])
            return method(self, *args, **settings)

        return run

    EvalDefine.__init__, EvalDefine.new_result = counted(EvalDefine.__init__), counted(EvalDefine.new_result)


def _blame(predicate: str) -> None:
    os.write(2, f"\n{BLAME}{predicate}\n".encode())


def _outline(rewriter: Rewriter) -> Outline:
    modes = Modes(rewriter.grounded)
    parts = (x for statement in rewriter.grounded for x in (*heads(statement), getattr(statement, "body", None)))
    found = [x for x in terms.subterms(parts) if not terms.is_variable(x)]
    inputs, outputs = ([f"{key}/{i}" for key, i in own] for own in (modes.inputs(), modes.outputs()))
    constants = sorted({terms.name_of(x) for x in found if not x.args})
    reads_names = any(terms.unspelled(str(x.functor)) in READING_NAMES for x in found)
    clauses = [f"{statement}." for statement in rewriter.exported]
    return Outline(rewriter.declarations, rewriter.learnables, constants, inputs, outputs, reads_names, clauses)


def _compiled(text: str, engine: Any, database: Any, rewriter: Rewriter) -> Compiled | None:
    """None if the goal cannot be read."""
    try:
        (statement,) = PrologString(f"goal :- {text}\n.")
    except Exception:  # ProbLog's parser also fails with Python's own errors.
        return None
    goal = terms.filled(statement.body, {})
    for term in terms.subterms([goal]):
        term.location = None
    names = terms.answered_variables(goal)
    head = Term("kanlp_goal", *map(Var, names))
    database.add_statement(Clause(head, goal))
    formula = LogicDAG.create_from(engine.ground_all(database, ground := _Formula(), queries=[head]))
    compiler = Compiler(formula, ground.atoms, _blame)
    evidence = reduce(compiler.both, (compiler.diagram(node) for _, node in formula.evidence()), compiler.diagram(0))
    if (given := compiler.root(evidence)) == FALSE:
        stated = [x for x in rewriter.grounded if heads(x)[0].functor == "evidence"]
        shown = ", ".join(terms.text_of(name) for name, _ in formula.evidence())
        raise KanlpError(f"{rewriter.place(stated[-1])}: the evidence on {shown} is impossible.")
    answers = []
    for atom, node in formula.queries():
        if node is not None and is_ground(atom):
            filled = terms.filled(goal, dict(zip(names, atom.args, strict=True)))
            root = compiler.root(compiler.both(compiler.diagram(node), evidence))
            answers.append((list(map(terms.name_of, atom.args)), terms.text_of(filled), terms.arguments(filled), root))
    return Compiled(compiler.variables, compiler.nodes, given, answers, names)


if __name__ == "__main__":
    serve(work)
