import json

from kanlp import Atom
from kanlp.logic import problog_export, prover
from tests import worlds


def test_proofs_do_not_depend_on_which_atoms_are_proved_together(noisy, monkeypatch):
    (target, *_) = noisy.with_rules()
    together = noisy.query(f"{target}(X, Y)", top=40, new=True, why=True)
    assert len(together) == 40 and all(answer.proofs[0].rules for answer in together)
    assert [noisy.query(answer.text, why=True)[0].proofs for answer in together] == [a.proofs for a in together]
    monkeypatch.setattr(prover, "BATCH", 3)
    assert noisy.query(f"{target}(X, Y)", top=40, new=True, why=True) == together


def test_exports_keep_every_fact_across_blocks(noisy, noisy_facts, monkeypatch):
    whole = noisy.export()
    monkeypatch.setattr(problog_export, "_BLOCK", 7)
    assert noisy.export() == whole
    facts = json.loads(noisy.export(format="json"))["facts"]
    listed = [Atom(name, tuple(row)) for name, rows in facts.items() for row in rows]
    assert sorted(listed) == sorted(worlds.atoms(**noisy_facts))
