"""From a goal as a user types it, with pasted names, to ProbLog text that spells them as the program does."""

import re
from collections.abc import Iterable, Iterator

from kanlp.errors import near_match
from kanlp.logic.goals import UnknownName
from kanlp.logic.names import spell, unquote
from kanlp.logic.stock.terms import unspelled

_QUOTED = re.compile(r"""'(?:[^'\\]|''|\\'(?![,)\]])|\\)*+'|"[^"]*\"""")
# The longest reading comes first: a name with brackets, as in Paris (Texas), then one without, then a word.
_PIECES = [re.compile(p) for p in (r"(?:[^(),]|\([^()]*\))+", r"[^(),]+", r"[^(),\[\]|;=\\]+")]
_STEP = re.compile(r"\w+|.", re.DOTALL)
# ProbLog would read these as variables, and match everything.
_ID = re.compile(r"[A-Z_]\w*::[^(),]+|[A-Z]\w*\d\d\w*$")
_WORD = re.compile(r"[a-z]\w*")


class Spellings:
    def __init__(self, functors: Iterable[str]) -> None:
        self.functors = set(functors)
        #: A program that has both `a` and `'a'` is asked about the one that is typed.
        self.by_name = {unspelled(functor): functor for functor in sorted(self.functors)}

    def goal(self, text: str) -> str:
        return "".join(self._pieces(text.strip().removeprefix("?-").removesuffix(".").strip()))

    def strangers(self, names: Iterable[str]) -> Iterator[str]:
        """A sentence on each name that the program never mentions."""
        for name in names:
            if name not in self.by_name:
                yield f"unknown constant {name!r}.{near_match(name, self.by_name)}"

    def _pieces(self, text: str) -> Iterator[str]:
        at, opening = 0, True
        while at < len(text):
            if quoted := _QUOTED.match(text, at):
                typed, written = quoted[0], self._quoted(quoted[0])
            elif opening and not text[at].isspace() and (pasted := self._pasted(text, at)):
                typed, written = pasted, pasted if pasted in self.functors else self.by_name[pasted]
            else:
                typed = written = step[0] if (step := _STEP.match(text, at)) else text[at]
            yield written
            at, opening = at + len(typed), typed in "([,|;=+" or (opening and typed.isspace())

    def _quoted(self, typed: str) -> str:
        if typed in self.functors:
            return typed
        name = unquote(typed)
        return self.by_name.get(name) or (typed if typed[0] == '"' else spell(name))

    def _pasted(self, text: str, at: int) -> str | None:
        pieces = [found[0].rstrip() for pattern in _PIECES if (found := pattern.match(text, at))]
        for piece in pieces:
            # One capital stays a variable, and an operator stays an operator.
            if piece in self.by_name and (_WORD.fullmatch(piece) or (len(piece) > 1 and re.search(r"\w", piece))):
                return piece
        if pieces and _ID.match(pieces[-1]):
            raise UnknownName(next(self.strangers(pieces[-1:])))
        return None
