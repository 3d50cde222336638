"""What a user can say about their files, where the files do not say it. Commands read their options from here."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from kanlp.errors import KanlpError
from kanlp.fields import as_texts, check_known, option

_SEPARATOR_WORDS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_CHOICES = {"decimal": ("point", "comma"), "dates": ("dmy", "mdy"), "layout": ("triples", "relations")}


@dataclass(frozen=True)
class Reading:
    encoding: str | None = option(
        None, str, "The encoding of text files, where it is not UTF-8, UTF-16 or Windows-1252."
    )
    separator: str | None = option(None, str, "What separates the cells of a table: one character, 'tab' or 'space'.")
    header: bool | None = option(None, bool, "Whether tables start with a row of column names.")
    decimal: str | None = option(None, str, "'comma' reads 1,5 in a table as 1.5, and 'point' leaves it as it is.")
    dates: str | None = option(None, str, "Whether 01/02/2024 in a column of dates is 'dmy' or 'mdy'.")
    sheet: str | Sequence[str] = option((), str, "Read only this sheet of a workbook. Can be repeated.")
    columns: str | Sequence[str | int] | None = option(
        None, str, "The columns to use, by name or number, as in drug,link,disease or 1,3,2."
    )
    layout: str | None = option(
        None, str, "Whether tables of facts hold 'triples', or are 'relations' named for their file or sheet."
    )

    def __post_init__(self) -> None:
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in (None, *allowed):
                raise KanlpError(f"{name} must be {allowed[0]!r} or {allowed[1]!r}, not {getattr(self, name)!r}.")
        if self.header is not None and not isinstance(self.header, bool):
            raise KanlpError(f"header must be True or False, not {self.header!r}.")
        mark = self.delimiter
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise KanlpError(f"separator must be one character, 'tab' or 'space', not {self.separator!r}.")
        if not isinstance(self.sheet, Sequence | None) or not all(isinstance(name, str) for name in self.sheets):
            raise KanlpError(f"sheet must be a sheet's name, or a list of them, not {self.sheet!r}.")
        if not isinstance(self.columns, Sequence | None) or len({*self.chosen} - {""}) < len(self.chosen):
            raise KanlpError(f"columns must list names or numbers, each once, not {self.columns!r}.")

    @property
    def delimiter(self) -> str | None:
        """The separator as a character."""
        return _SEPARATOR_WORDS.get(str(self.separator), self.separator)

    @property
    def sheets(self) -> list[str]:
        return as_texts(() if self.sheet is None else self.sheet)

    @property
    def chosen(self) -> list[str]:
        """The columns, one by one."""
        listed = self.columns.split(",") if isinstance(self.columns, str) else self.columns or ()
        return [str(column).strip() for column in listed]

    @classmethod
    def take(cls, settings: dict[str, Any]) -> Self:
        """Remove the options about reading from a call's settings."""
        return cls(**{f.name: settings.pop(f.name) for f in fields(cls) if f.name in settings})

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """The same for a call that has no other settings."""
        check_known(settings, cls)
        return cls(**settings)
