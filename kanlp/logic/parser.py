"""The text of `rules.pl` as clauses: the part of ProbLog that kanlp's own evaluator answers."""

import math

from kanlp.errors import KanlpError, place
from kanlp.logic.clauses import (
    ANONYMOUS,
    NUMERIC,
    Atom,
    Clause,
    Comparison,
    Count,
    Literal,
    Negation,
    Side,
    Sum,
    Term,
    Variable,
    side_of,
)
from kanlp.logic.names import is_compound, unspell, value_of
from kanlp.logic.tokens import NUMBER, is_name, is_variable, statements, token_text, unbalanced

# Each comparison as it may be written, and the one that it is read as.
COMPARISONS = {"=": "=", "==": "=", "\\=": "\\=", "\\==": "\\=", **{op: op for op in NUMERIC}}
# Comparisons as other languages write them.
SLIPS = {"<=": "write =< for 'at most'.", "!=": "write \\= for 'is not'."}

_ARITHMETIC = "arithmetic is supported only to compare sums, as in 0.5*A - B + 1 >= C."
# Tokens that make a comparison of the word before them.
_AFTER_OPERAND = frozenset({*COMPARISONS, "is", "+", "-", "*"})
_UNSUPPORTED = {
    **SLIPS,
    **dict.fromkeys(("is", "+", "-", "*", "/", "^", "mod"), _ARITHMETIC),
    ";": "';' is not supported; write each alternative as a clause of its own.",
    "->": "if-then-else is not supported; write each case as a clause of its own.",
    "!": "the cut is not supported.",
    "[": "lists are not supported, except as the first argument of findall.",
}
_COUNT = (
    "findall is supported only to count, as in findall(Z, goal(X,Z), L), sort(L,S), length(S,N), "
    "with one atom as its goal."
)


def parse_program(text: str, source: str, first_line: int = 1) -> list[Clause]:
    """The clauses of a program. `source` and `first_line` say where the text is from, for messages."""
    parser = Parser(source)
    return [parser.clause(tokens, line) for line, tokens in statements(text, source, first_line)]


def parse_sum(text: str) -> Sum | None:
    """A sum such as `0.5*A - 1`, or None if the text is no such thing."""
    parser = Parser("")
    try:
        parser.tokens = [token for _, tokens in statements(f"{text} .", "") for token in tokens]
        side = parser.side() if parser.tokens else None
    except KanlpError:
        return None
    return side if isinstance(side, Sum) and parser.at == len(parser.tokens) - 1 else None


class Parser:
    """Recursive descent over one statement at a time. No step passes the statement's full stop."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.tokens: list[str] = []
        self.at = self.line = self.anonymous = 0
        # A learned program repeats few atoms and terms many times.
        self.atoms: dict[tuple[str, ...], Atom] = {}
        self.terms: dict[str, Term] = {}

    def clause(self, tokens: list[str], line: int) -> Clause:
        self.tokens, self.line, self.at, self.anonymous = tokens, line, 0, 0
        if tokens[0] in (":-", "?-"):
            raise self.fault("directives are not supported.")
        if tokens[0] in ("query", "evidence") and tokens[1:2] == tokens[3:4] == ["("]:
            raise self.fault(f"{tokens[0]}(...) does not belong among the rules; ask with `kanlp query`.")
        probability = self.probability() if "::" in tokens else None
        head = self.negation() if tokens[self.at] == "\\+" else self.atom()
        exception = isinstance(head, Negation)
        if exception and probability is None:
            raise self.fault("an exception needs a probability, as in 1.0::\\+head :- body.")
        if tokens[self.at] == ";":
            raise self.fault("annotated disjunctions are not supported; a clause has one head.")
        body = []
        if self.accept(":-"):
            body.append(self.literal())
            while tokens[self.at] == ",":
                self.at += 1
                body.append(self.literal())
        if tokens[self.at] != ".":
            wanted = "a comma" if body else "':-'"
            raise self.unexpected(f"{wanted} or a full stop")
        return Clause(head.atom if isinstance(head, Negation) else head, tuple(body), probability, exception, line)

    def probability(self) -> float | None:
        tokens = self.tokens
        before = tokens[: tokens.index("::")]
        if ":-" in before or (")" in before and before[0] != "t") or before.count("(") > before.count(")"):
            return None  # It belongs to no head of this clause; what is wrong shows further on.
        if len(before) != 1 or not NUMBER.fullmatch(before[0]):
            raise self.fault(f"a probability is a plain number such as 0.5, not {''.join(before)!r}.")
        if not 0 <= float(before[0]) <= 1:
            raise self.fault(f"the probability {before[0]} is not between 0 and 1.")
        self.at = 2
        return float(before[0])

    def literal(self) -> Literal | Count:
        token = self.tokens[self.at]
        if token == ".":
            raise self.unexpected("a literal")
        following = self.tokens[self.at + 1]
        if token == "\\+" or (token == "not" and following not in COMPARISONS):
            return self.negation()
        if following in _AFTER_OPERAND or token in ("+", "-"):
            return self.comparison()
        if token == "findall" and following == "(":
            return self.count()
        if following != "(" and not is_name(token):
            return self.comparison()
        start, atom = self.at, self.atom()
        if self.tokens[self.at] not in _AFTER_OPERAND:
            return atom
        self.at = start  # It was a compound term, on the left of a comparison.
        return self.comparison()

    def negation(self) -> Negation:
        self.at += 1
        bracketed = self.accept("(")
        if any(token in _AFTER_OPERAND for token in self.tokens[self.at + 1 : self.at + 2]):
            raise self.fault("only an atom can be negated; write the opposite comparison, such as \\= for =.")
        atom = self.atom()
        if bracketed and not self.accept(")"):
            raise self.fault("only one atom can be negated; give several a helper clause, and negate that.")
        return Negation(atom)

    def comparison(self) -> Comparison:
        left = self.side()
        # `is` unifies, so in Prolog `2.0 is 1 + 1` fails. Read as a test of values, it is exported as one.
        op = "=:=" if self.tokens[self.at] == "is" else COMPARISONS.get(self.tokens[self.at])
        if op is None:
            raise self.unexpected("a comparison")
        self.at += 1
        comparison = Comparison(left, op, self.side())
        if op in NUMERIC:
            for term in comparison.args:
                if isinstance(term, str) and math.isnan(value_of(term)):
                    raise self.fault(f"{op} compares numbers, and {term!r} is not one.")
        elif comparison.args != (comparison.left, comparison.right):
            raise self.fault(f"{op} compares names. For arithmetic write =:= or =\\=.")
        return comparison

    def side(self) -> Side:
        addends = [self.addend()]
        while self.tokens[self.at][0] in "+-" and self.tokens[self.at] != "->":
            if NUMBER.fullmatch(self.tokens[self.at]):  # In `A -1` the sign has joined the number.
                self.tokens[self.at : self.at + 1] = ["-", self.tokens[self.at][1:]]
            addends.append(self.addend())
        return side_of(*zip(*addends, strict=True))

    def addend(self) -> tuple[float, Term]:
        """A term with its signs and perhaps a number as a factor."""
        sign = 1.0
        while self.tokens[self.at] in ("+", "-"):
            sign *= -1 if self.tokens[self.at] == "-" else 1
            self.at += 1
        first = self.operand()
        if not self.accept("*"):
            return sign, first
        second = self.operand()
        weight, term = (first, second) if isinstance(first, str) else (second, first)
        if not isinstance(weight, str) or math.isnan(value_of(weight)):
            raise self.fault(_ARITHMETIC)
        return sign * value_of(weight), term

    def operand(self) -> Term:
        bracketed = self.accept("(")
        term = self.term()
        if bracketed and not self.accept(")"):
            raise self.unexpected("')'")
        return term

    def count(self) -> Count:
        self.at += 2
        template = []
        if not self.accept("["):
            template.append(self.count_variable())
        elif not self.accept("]"):
            template.append(self.count_variable())
            while self.accept(","):
                template.append(self.count_variable())
            self.count_tokens("]")
        self.count_tokens(",")
        if not is_name(self.tokens[self.at]):
            raise self.fault(_COUNT)
        goal = self.atom()
        self.count_tokens(",")
        found = self.count_variable()
        self.count_tokens(")", ",", "sort", "(", found.name, ",")
        distinct = self.count_variable()
        self.count_tokens(")", ",", "length", "(", distinct.name, ",")
        result = self.count_variable()
        self.count_tokens(")")
        for name in (found.name, distinct.name):
            if self.tokens.count(name) != 2:
                raise self.fault(f"{name} holds a list for findall, so the clause cannot use it elsewhere.")
        for variable in template:
            if variable not in goal.args:
                raise self.fault(f"findall counts {variable.shown}, which its goal lacks.")
        return Count(tuple(template), goal, result, (found, distinct))

    def count_variable(self) -> Variable:
        if is_variable(self.tokens[self.at]) and isinstance(term := self.term(), Variable):
            return term
        raise self.fault(_COUNT)

    def count_tokens(self, *expected: str) -> None:
        if tuple(self.tokens[self.at : self.at + len(expected)]) != expected:
            raise self.fault(_COUNT)
        self.at += len(expected)

    def atom(self) -> Atom:
        tokens, start = self.tokens, self.at
        try:
            end = tokens.index(")", start) + 1
        except ValueError:
            end = start
        key = tuple(tokens[start:end])
        atom = self.atoms.get(key)
        if atom is not None:
            self.at = end
            return atom
        atom = self.new_atom()
        if self.at == end and "_" not in key:
            self.atoms[key] = atom
        return atom

    def new_atom(self) -> Atom:
        token = self.tokens[self.at]
        if not is_name(token):
            if is_variable(token) and self.tokens[self.at + 1] == "(":
                raise self.fault(f"{token} reads as a variable; as a predicate it needs quotes: '{token}'.")
            raise self.unexpected("a predicate")
        self.at += 1
        args = []
        if self.accept("("):
            args.append(self.term())
            while self.accept(","):
                args.append(self.term())
            if not self.accept(")"):
                raise self.unexpected("a comma or ')'", " Put single quotes around a name with odd characters.")
        return Atom(unspell(token_text(token)), tuple(args))

    def term(self) -> Term:
        token = self.tokens[self.at]
        term = self.terms.get(token)
        if term is None:
            if token == "_":
                self.anonymous += 1
                term = Variable(f"{ANONYMOUS}{self.anonymous}")
            elif is_variable(token):
                term = self.terms[token] = Variable(token)
            elif is_name(token) or NUMBER.fullmatch(token):
                term = self.terms[token] = unspell(token_text(token))
            elif token[0] == '"':
                raise self.fault(f"{token} is a string to ProbLog; a name takes single quotes.")
            else:
                raise self.unexpected("a name or a variable")
        self.at += 1
        return self.compound(token) if self.tokens[self.at] == "(" else term

    def compound(self, functor: str) -> str:
        """A ground term is one name, spelled without spaces."""
        parts, depth = [functor], 0
        while self.tokens[self.at] != "." and (depth or len(parts) == 1):
            token = self.tokens[self.at]
            depth += (token == "(") - (token == ")")
            # Two words in a row must not run together into one.
            parts.append(token if token in "()," or parts[-1] in "()," else f" {token}")
            self.at += 1
        if not is_compound(text := "".join(parts)):
            raise self.fault(
                f"{functor}(...) is a compound term, which may hold only plain names and numbers and is never "
                "evaluated. Put single quotes around any other name."
            )
        return text

    def accept(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def unexpected(self, wanted: str, advice: str = "") -> KanlpError:
        token = self.tokens[self.at]
        found = "the full stop" if token == "." else repr(token)
        return self.fault(_UNSUPPORTED.get(token, f"expected {wanted}, but found {found}.{advice}"))

    def fault(self, cause: str) -> KanlpError:
        # A lost bracket makes good text look like something else, so it is the cause to name.
        return KanlpError(f"{place(self.source, self.line)}: {unbalanced(self.tokens) or cause}")
