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
            parts.append(f"## {name}\n\n```text\n{command.get_help(click.Context(command, root, name))}\n```")
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
