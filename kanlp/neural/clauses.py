"""In the child: read a program's neural and learnable clauses, and write them as annotated disjunctions."""

from collections.abc import Iterator
from typing import Any

from problog.logic import (
    And,
    AnnotatedDisjunction,
    Clause,
    Constant,
    Term,
    Var,
    is_ground,
    is_list,
    list2term,
    term2list,
)

from kanlp.errors import KanlpError
from kanlp.logic.stock import terms
from kanlp.logic.stock.faults import heads
from kanlp.logic.stock.guards import Guard
from kanlp.neural.outline import LEARNED, NEURAL, OPEN, Declaration, Input, Learnable

_TRUE = Term("true")


class Rewriter:
    def __init__(self, program: Any, guard: Guard) -> None:
        self.program, self.guard = program, guard
        self.declarations: list[Declaration] = []
        self.learnables: list[Learnable] = []
        pairs = list(map(self._rewritten, program))
        #: Each statement for grounding, and for an export, where a table holds the networks' outputs.
        self.grounded, self.exported = [one for one, _ in pairs], [other for _, other in pairs]

    def place(self, statement: Any) -> str:
        locations = (x.location for x in terms.subterms([statement]) if getattr(x, "location", None))
        return self.guard.place(self.program.lineno(next(locations, None) or (0, 0)))

    def _rewritten(self, statement: Any) -> tuple[Any, Any]:
        own, body = heads(statement), getattr(statement, "body", _TRUE)
        if own[0].functor == "_directive" and any(map(_names_a_file, terms.calls(body))):
            raise KanlpError(
                f"{self.place(body)}: a saved model cannot load other files. Give them to `kanlp train` too."
            )
        kinds = {getattr(head.probability, "functor", None) for head in own}
        if not kinds.isdisjoint(("nn", "kan")):
            if len(own) > 1:
                raise KanlpError(f"{self.place(own[0])}: a neural clause has one head.")
            return self._neural(own[0], body)
        if "t" not in kinds:
            return statement, statement
        learned = _disjunction(list(self._learned(own)), body)
        return learned, learned

    def _learned(self, own: list[Any]) -> Iterator[Any]:
        first, where = sum(len(x.heads) for x in self.learnables), self.place(own[0])
        names, starts, room = list[str](), list[float | None](), 1.0
        for head in own:
            if getattr(head.probability, "functor", None) != "t":
                if head.probability is None or not is_ground(head.probability):
                    raise KanlpError(f"{where}: beside t(...), each head needs a number or t(...) for its probability.")
                room -= float(head.probability)
                yield head
                continue
            start, *more = head.probability.args or [Var("_")]
            if more or not (terms.is_variable(start) or (isinstance(start, Constant) and 0 <= float(start) <= 1)):
                raise KanlpError(f"{where}: a learnable probability is t(_), or t(P) with P from 0 to 1.")
            yield head.with_probability(Term(LEARNED, Constant(first + len(names))))
            names.append(terms.text_of(head.with_probability()))
            starts.append(None if terms.is_variable(start) else float(start))
        self.learnables.append(Learnable(where, names, starts, max(room, 0)))

    def _neural(self, head: Any, body: Any) -> tuple[Any, Any]:
        where, args, plain = self.place(head), head.probability.args, head.with_probability()
        if len(args) not in (2, 4) or terms.is_variable(args[0]) or not all(map(_is_items, args[1::2])):
            raise KanlpError(
                f"{where}: write nn(net, [X]) for a neural fact, or nn(net, [X], Y, [a, b]) for a disjunction."
            )
        outcomes = [plain]
        if len(args) == 4:
            if not isinstance(args[2], Var) or args[2].name not in terms.variable_names([plain]):
                raise KanlpError(f"{where}: the third argument of nn(...) must be a variable of the head.")
            if len(term2list(args[3], False)) < 2:
                raise KanlpError(f"{where}: a neural disjunction needs at least two values.")
            outcomes = [plain.apply_term({args[2]: value}) for value in term2list(args[3], False)]
        given = term2list(args[1], False)
        keys = list2term([x.args[0] if _is_column(x) else x for x in given])
        if loose := set(terms.variable_names(given)).difference(terms.variable_names([plain, body])):
            raise KanlpError(f"{where}: the input {min(loose)} stands nowhere else in the clause.")
        number, texts = len(self.declarations), list(map(terms.text_of, outcomes))
        name = terms.unspelled(str(plain.functor))
        self.declarations.append(
            Declaration(terms.name_of(args[0]), where, list(map(_input, given)), texts, len(args) == 2, name)
        )
        grounded = [
            x.with_probability(Term(NEURAL, Constant(number), keys, Constant(j))) for j, x in enumerate(outcomes)
        ]
        chances = [Var(f"{OPEN}{j}") for j in range(len(outcomes))]
        table = Term(f"{NEURAL}_{number}", keys, *chances)
        exported = [x.with_probability(chance) for x, chance in zip(outcomes, chances, strict=True)]
        return _disjunction(grounded, body), _disjunction(exported, table if body == _TRUE else And(body, table))


def _disjunction(own: list[Any], body: Any) -> Any:
    return Clause(own[0], body) if len(own) == 1 else AnnotatedDisjunction(own, body)


def _is_items(term: Any) -> bool:
    return not terms.is_variable(term) and is_list(term) and term.functor != "[]"


def _is_column(term: Any) -> bool:
    return not terms.is_variable(term) and term.arity == 1


def _input(term: Any) -> Input:
    if _is_column(term):
        return terms.unspelled(str(term.functor)), terms.name_of(term.args[0])
    return None, terms.name_of(term)


def _names_a_file(call: Any) -> bool:
    if terms.is_variable(call):
        return False
    loads = call.functor in ("consult", "use_module", ".") and bool(call.args)
    return loads and getattr(call.args[0], "functor", None) != "library"
