from pathlib import Path

import click

from kanlp.commands import options


@click.command()
@options.model
@click.argument("predicate", metavar="[PRED]", required=False)
@click.option("--plain", is_flag=True, help="Put the rules into English.")
@click.option("--dropped", is_flag=True, help="Print the best rules that were dropped, with the reason for each.")
@click.option("--score", "rules", multiple=True, metavar="RULE", help="Rate a rule of your own. Can be repeated.")
@click.option("--matrix", is_flag=True, help="Print the rule matrix instead of the rules.")
@click.option("--plot", type=options.PATH, metavar="FILE", help="Also draw a fit, or neural predicates.")
@options.as_json
def show(
    model: Path,
    predicate: str | None,
    plain: bool,
    dropped: bool,
    rules: tuple[str, ...],
    matrix: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Print a model's rules, most useful first, or what another kind of model has learned."""
    from kanlp.models import ability, load

    if dropped + bool(rules) + matrix > 1:
        raise click.UsageError("Choose one of --dropped, --score and --matrix.")
    loaded = load(model)
    if plot:
        ability(loaded, "plot_curves")(plot, predicate)
    if rules:
        items = list(map(ability(loaded, "score_rule"), rules))
    else:
        items = ability(loaded, "matrices" if matrix else "dropped" if dropped else "show")(predicate)
    if not items:
        click.echo(f"No {'rule matrix' if matrix else 'dropped rules' if dropped else 'rules'} to show.", err=True)
    elif as_json:
        options.print_json(items)
    elif matrix or plain:
        options.print_text("\n\n".join(str(item) if matrix else item.plain() for item in items))
    else:
        options.print_text("\n".join(filter(None, [items[0].HEADING, *map(str, items)])))
        if types := dict.fromkeys(text for item in items for text in item.types):
            options.print_text("\n".join(["", *types]))
