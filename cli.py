"""Launch the command line from a checkout: `python cli.py --help`."""

from kanlp.commands import main

if __name__ == "__main__":
    main()
