import ast
import re

from tests.conftest import ROOT


def test_science_imports_only_what_the_manual_offers_to_plugins():
    page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    offered = set(re.findall(r"`(kanlp[\w.]*)`", page.partition("A plugin may import")[2].partition("\n\n")[0]))
    imported = {
        node.module
        for file in (ROOT / "kanlp" / "science").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if isinstance(node, ast.ImportFrom) and re.match(r"kanlp\b(?!\.science)", node.module)
    }
    assert "kanlp.kan" in imported
    assert {"kanlp.files" if module.startswith("kanlp.files.") else module for module in imported} <= offered
