"""A fitted table's sections of the HTML report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from kanlp.science.tables.plots import plot_errors, short_names
from kanlp.sections import Section, overview, picture, table

if TYPE_CHECKING:
    from kanlp.science.tables.model import TableModel


def table_sections(model: "TableModel") -> Iterator[Section]:
    summary, scores = model.summary, model.summary.held_out
    tiles = {"rows": f"{summary.rows:,}", "columns used": str(len(model.columns))}
    if summary.rmse is not None:
        tiles["typical error on held-out rows (RMSE)"] = f"{summary.rmse:.3g}"
    elif scores:
        tiles["right on held-out rows"] = f"{scores.accuracy:.1%}"
    yield overview(tiles, "\n".join(summary.result()))
    if len(summary.formulas) > 1:
        rows = ([offer.text, f"{offer.rmse:.3g}", "yes" * offer.chosen] for offer in summary.formulas)
        yield table("Formulas", "From simple to accurate.", ["formula", "held-out RMSE", "used"], rows)
    seen = "some of the table's rows" if summary.formulas else "rows that the networks did not train on"
    yield picture("Errors", f"Predictions against the truth, on {seen}.", plot_errors(summary, model.classes))
    about = (
        "Importance is how far predictions move with a column. A direction is a mix of columns along which they change."
    )
    yield picture("What it depends on", about, model.plot())
    for network in model.networks[:1] if model.expression is None else ():
        about = "The leading one of those that are averaged. Each box is a learned curve, and faint ones matter little."
        yield picture("The network", about, network.plot(names=short_names(model.names)))
