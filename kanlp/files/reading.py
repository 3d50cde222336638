"""What a user can say about their files, where the files do not say it. Commands read their options from here."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

from kanlp.errors import KanlpError, near_match


def _option(kind: type, help: str) -> Any:
    return field(default=None, metadata={"kind": kind, "help": help})


@dataclass(frozen=True)
class Reading:
    encoding: str | None = _option(str, "The encoding of text files, where it is not UTF-8, UTF-16 or Windows-1252.")

    @classmethod
    def take(cls, settings: dict[str, Any]) -> Self:
        """Remove the options about reading from a call's settings."""
        return cls(**{option.name: settings.pop(option.name) for option in fields(cls) if option.name in settings})

    @classmethod
    def of(cls, **settings: Any) -> Self:
        """The same for a call that has no other settings."""
        reading = cls.take(settings)
        for name in settings:
            raise KanlpError(f"There is no setting {name!r}.{near_match(name, (f.name for f in fields(cls)))}")
        return reading
