"""Python 3.11.0 to 3.11.4 match a possessive repeat of a group wrongly, so no expression of ours may have one."""

import ast
import re
from pathlib import Path

import pytest

import hashlife as hl

ROOT = Path(__file__).parents[2]
POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[0-9,]*\})\+")


def strings_in(path):
    nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    return [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]


@pytest.mark.parametrize("package", ["hashlife", "rle", "catalog"])
def test_no_group_is_repeated_possessively(package):
    paths = list((ROOT / package).rglob("*.py"))
    assert paths
    assert [text for path in paths for text in strings_in(path) if POSSESSIVE_GROUP.search(text)] == []


@pytest.mark.parametrize("last_line", ["12", "12\n", "1 2 3\n", "-", "1 -\n", "1,\n"])
def test_a_stray_number_in_life_106_is_refused(last_line):
    with pytest.raises(hl.FormatError, match="line 3"):
        hl.parse(f"#Life 1.06\n0 0\n{last_line}")
