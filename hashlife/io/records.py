"""Codecs keep a rule as text, and states as numbers. This gives them their meaning."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hashlife.errors import FormatError, RuleError
from hashlife.rule import LIFE, Rule, as_stored
from hashlife.rules import families
from hashlife.rules.marked import Marked
from hashlife.rules.table import Table
from hashlife.rules.transitions import Transitions
from hashlife_rle.record import Record
from hashlife_rle.tree.quadtree import Quadtree
from hashlife_rle.tree.states import highest_state, recoded, with_planes

if TYPE_CHECKING:
    from hashlife.rules.lookup import ArchiveLookup


def rule_of(
    record: Record,
    chosen: Rule | str | None = None,
    packed_with: "ArchiveLookup | None" = None,
    beside: Path | None = None,
) -> Rule:
    """The record's own, unless another is `chosen`. Only that one may be a path."""

    def named(text: str) -> Rule:
        return Rule.named(text, packed_with, beside, record.rule_lines)

    if chosen is not None:
        return Rule.parse(chosen, named)
    own = record.rule or str(LIFE)
    return named(as_stored(own) if record.is_macrocell else own)


def give_rule(record: Record, rule: Rule, with_installed_rule: bool) -> None:
    """A table from a file goes with the pattern, which could not be read without it."""
    transitions = rule.transitions
    record.rule = str(rule)
    record.has_states = rule.states > 2 or isinstance(transitions, Table)
    record.rule_lines = list(transitions.file_lines) if with_installed_rule or not transitions.is_installed else []


def tree_of(record: Record, rule: Rule) -> Quadtree:
    tree, (state, line) = record.tree, record.highest_state
    own = rule.transitions
    own_name = "".join((record.rule or "").split()).partition(":")[0]
    if own_name != str(own):  # If they are equal, a table may have taken a name such as LifeHistory.
        with suppress(RuleError):  # Another rule may have been chosen because the file's own is unknown.
            own = families.parse_with_nicknames(own_name) or own
    if state >= rule.states and record.forgives_states:
        tree = recoded(tree, [kept if kept < rule.states else 1 for kept in range(state + 1)])
    elif state >= (own.states if isinstance(own, Marked) else rule.states):
        raise FormatError(f"a cell has state {state}, which rule {rule} does not have", line)
    elif isinstance(own, Marked):
        tree = converted(tree, own, rule)
    return tree.shift(*rule.grid.corner_for(*record.unplaced_size)) if rule.grid and record.unplaced_size else tree


def converted(tree: Quadtree, old: Transitions, rule: Rule) -> Quadtree:
    """The same cells under another rule."""
    if isinstance(old, Marked) and not isinstance(rule.transitions, Marked):
        return with_planes(tree, 1)
    if old.states > rule.states and (state := highest_state(tree)) >= rule.states:
        if not isinstance(old, Marked):
            raise RuleError(f"a cell has state {state}, which rule {rule} does not have")
        return recoded(tree, [kept if kept < rule.states else 2 - kept % 2 for kept in range(old.states)])
    return tree
