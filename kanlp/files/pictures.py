"""Figures that need no screen, and their bytes."""

from io import BytesIO
from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from kanlp.errors import KanlpError
from kanlp.files.folders import write_bytes

INK, ACCENT = "#1b2a41", "#c0392b"


class Picture(Figure):
    def write(self, file: Path) -> None:
        """The name's ending gives the format."""
        if (ending := file.suffix[1:].lower()) not in FigureCanvasBase.get_supported_filetypes():
            raise KanlpError(f"{file}: the name must end in a picture's format, such as .png, .svg or .pdf.")
        write_bytes(file, encoded(self, ending))

    def _repr_png_(self) -> bytes:
        """Notebooks show it, whether or not pyplot has been imported."""
        return encoded(self, "png")


def encoded(figure: Figure, ending: str) -> bytes:
    data = BytesIO()
    figure.savefig(data, format=ending, dpi=130, bbox_inches="tight")
    return data.getvalue()
