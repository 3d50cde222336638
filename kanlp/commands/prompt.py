"""Asking goal after goal, with history and completion."""

import bisect
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

from kanlp.commands.options import print_text
from kanlp.errors import KanlpError, near_match

HELP = """\
Type a goal, as in treats(aspirin, X). Tab completes names, and the arrow keys recall earlier goals.
:why and :new switch on and off.  :top 5  :min 0.1  :each X (alone, to stop)  :help  :quit"""
MOST_COMPLETIONS = 50
_SETTINGS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "top": ("top", int),
    "min": ("min_probability", float),
    "each": ("each", lambda text: text or None),
}
# The name that is being typed, which may be inside an open quote.
_TYPED = re.compile(r"""(?:'(?:[^']|'')*'(?!')|[^'])*?(?:^|[(,]|\\\+)\s*('(?:[^']|'')*|[^(),']*)$""")


class Names(Completer):
    """Offers predicates outside brackets and entities inside, by any start of their names."""

    def __init__(self, predicates: Iterable[str], entities: Iterable[str]) -> None:
        """Both are given as they must be typed."""
        self.lists = [
            sorted((text.lstrip("'").casefold(), text) for text in set(names)) for names in (predicates, entities)
        ]

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if not (typed := _TYPED.match(document.text_before_cursor)):
            return
        before = re.sub("'[^']*'", "", document.text_before_cursor[: typed.start(1)])
        names, start = self.lists[before.count("(") > before.count(")")], typed[1].lstrip("'").casefold()
        first = bisect.bisect_left(names, (start, ""))
        for key, text in names[first : first + MOST_COMPLETIONS]:
            if key.startswith(start):
                yield Completion(text, -len(typed[1]))


def converse(ask: Callable[..., None], names: Names, settings: dict[str, Any]) -> None:
    """Call `ask(goal, **settings)` for each line until the end of the input. A mistake does not end it."""
    session: PromptSession[str] = PromptSession("?- ", history=_history(), completer=names, complete_while_typing=False)
    click.echo(HELP)
    while True:
        try:
            if (line := session.prompt().strip()) in (":quit", ":q", "halt.", "quit", "exit"):
                return
            if line.startswith(":"):
                click.echo(_change(settings, *line[1:].partition(" ")[::2]))
            elif line:
                ask(line, **settings)
        except KanlpError as error:
            print_text(error, err=True)
        except KeyboardInterrupt:
            continue
        except EOFError:
            return


def _change(settings: dict[str, Any], word: str, value: str) -> str:
    from kanlp.logic.asking import Asking

    if word in ("why", "new"):
        settings[word] = not settings.get(word)
        return f"{word} is {'on' if settings[word] else 'off'}."
    if word not in _SETTINGS:
        return HELP if word == "help" else f"There is no :{word}.{near_match(word, [*_SETTINGS, 'why', 'new', 'quit'])}"
    name, read = _SETTINGS[word]
    try:
        changed = {name: read(value.strip())}
    except ValueError:
        raise KanlpError(f":{word} takes a number, not {value!r}.") from None
    Asking(**changed)
    settings |= changed
    return f"{word} is {'off' if changed[name] is None else changed[name]}."


def _history() -> History:
    """Goals may be confidential, so only their owner can read the file."""
    file = Path(click.get_app_dir("kanlp")) / "history"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
    except OSError:
        return InMemoryHistory()
    return FileHistory(file)
