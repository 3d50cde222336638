"""What a model tells the HTML report about itself. A section is plain data, which the page shows as text."""

import base64
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Section(NamedTuple):
    title: str
    #: A sentence or two that say how to read it.
    about: str
    #: Which function of `pages/report.js` draws the data.
    view: str
    data: Any


def counts(**numbers: int) -> dict[str, str]:
    """Tiles for an overview, each labelled with its noun in the right number."""
    return {noun + "s" * (number != 1): f"{number:,}" for noun, number in numbers.items()}


def overview(tiles: Mapping[str, str], text: object = "") -> Section:
    """A few headline figures by their labels, and some lines under them."""
    return Section("At a glance", "", "overview", {"tiles": list(tiles.items()), "text": str(text)})


def table(title: str, about: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> Section:
    return Section(title, about, "table", {"header": header, "rows": list(rows)})


def picture(title: str, about: str, figure: "Figure") -> Section:
    from kanlp.files.pictures import encoded

    return Section(title, about, "picture", base64.b64encode(encoded(figure, "png")).decode())
