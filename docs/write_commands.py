"""Write commands.md from the commands' own help."""

from pathlib import Path

import click

from kanlp.commands import main

PAGE = Path(__file__).with_name("commands.md")


def page():
    parts = ["# Commands\n\nThis page is the output of `--help`."]
    with click.Context(main, info_name="kanlp", terminal_width=100, **main.context_settings) as root:
        for name in main.list_commands(root):
            command = main.get_command(root, name)
            context = click.Context(command, root, name)
            own = {f"{name} {sub.name}": (sub, context) for sub in getattr(command, "commands", {}).values()}
            for title, (leaf, parent) in (own or {name: (command, root)}).items():
                parts.append(f"## {title}\n\n```text\n{leaf.get_help(click.Context(leaf, parent, leaf.name))}\n```")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
