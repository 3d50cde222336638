"""What each step of the learner adds: validation MRR and clauses, with that step turned off."""

import argparse
import tempfile
from pathlib import Path

from measure import evaluate, learn, row, table

VARIANTS = [
    [],
    ["--no-proposals"],
    ["--max-length", 2],
    ["--max-length", 3],
    ["--no-constants"],
    ["--no-exceptions"],
    ["--no-popularity"],
    ["--no-counts"],
    ["--no-matrix"],
    ["--rule-filter", 0.5],
    ["--soundness", 0],
    ["--soundness", 0.5],
    ["--penalty", 0.5],
]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with one folder for each graph")
    parser.add_argument("--graphs", nargs="+", default=["kinship", "umls", "wn18rr", "codex-s"])
    arguments = parser.parse_args()
    table("Validation MRR (clauses)", "options", *arguments.graphs)
    with tempfile.TemporaryDirectory() as temporary:
        model = Path(temporary) / "model"
        for options in VARIANTS:
            cells = []
            for folder in (arguments.data / name for name in arguments.graphs):
                _, clauses = learn(folder, model, *options)
                cells.append(f"{evaluate(folder, model, 'valid')[0]['mrr']:.3f} ({clauses:,})")
            row(f"`{' '.join(map(str, options))}`" if options else "none", *cells)


if __name__ == "__main__":
    main()
