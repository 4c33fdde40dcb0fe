"""What the page shows of an automaton: its facts, and frames of pixels."""

from functools import lru_cache

import numpy as np

from hashlife.automata.interface import Automaton
from hashlife.errors import ArgumentError
from hashlife.pattern import Pattern, full_bounds_of, tree_of
from hashlife.render.framing import View
from hashlife.render.svg import plain_text
from hashlife.rule import Rule
from hashlife.rules.life_like import LifeLike
from hashlife.viewer.life import LifeAutomaton, pixels_of
from hashlife.viewer.messages import Message, box_of, integer, texts
from hashlife_rle.digits import to_text
from hashlife_rle.tree.box import Box

LARGEST_FRAME = 8192
_BLANK = Box(0, 0, 1, 1), bytes(1)
_MOST_COMMENT_LINES = 200
_FARTHEST_SHALLOW_BLOCK, _MOST_SHALLOW_LEVELS = 1 << 40, 20


def state_of(automaton: Automaton, life: LifeAutomaton) -> Message:
    facts = {name: value if isinstance(value, str) else to_text(value) for name, value in automaton.facts().items()}
    state = {
        "kind": automaton.kind,
        "rule": automaton.rule,
        "time": to_text(automaton.time),
        "first_time": "0",
        "facts": facts,
        "levels": automaton.levels,
        "palette": automaton.palette or None,
        "focus": automaton.focus and texts(automaton.focus),
    }
    return state | _life_state(life) if automaton is life else state


def _life_state(life: LifeAutomaton) -> Message:
    version = life.version
    pattern, rule, grid = version.pattern, version.pattern.rule, version.pattern.rule.grid
    notes = [pattern.author or "", *pattern.comments[:_MOST_COMMENT_LINES]]
    return {
        "first_time": to_text(life.first_time),
        "start": str(id(version.starts[-1])),  # It changes with each edit, which outdates findings.
        "name": plain_text(pattern.name or "")[:200],
        "notes": plain_text("\n".join(notes).strip())[:20_000],
        "is_empty": not tree_of(pattern).root,
        "grid": grid and [grid.left, grid.top, grid.width, grid.height],
        "shades": _shades(Rule(rule.transitions)),
        "has_history": rule.plain != rule if isinstance(rule.plain.transitions, LifeLike) else None,
        "can_undo": bool(life.history.past),
        "can_redo": bool(life.history.future),
    }


@lru_cache(maxsize=16)
def _shades(rule: Rule) -> list[int]:
    """Each state's place in the palette."""
    row = Pattern.from_array(np.arange(rule.states)[None], rule=rule)
    return list(pixels_of(row, View(0, 1, Box(0, 0, rule.states, 1))).tobytes())


def frame(source: Automaton | Pattern, message: Message) -> tuple[Box, bytes]:
    """The part of a window that holds anything, counted from its corner, and a byte for each of its blocks.

    The message's level is negative where a cell is several blocks.
    """
    level, window = integer(message["level"]), box_of(message["window"])
    if window.longer_side > LARGEST_FRAME:
        raise ArgumentError(f"a frame has at most {LARGEST_FRAME} pixels a side")
    finest, coarsest = LifeAutomaton.levels if isinstance(source, Pattern) else source.levels
    # The worm and the polygons are drawn with machine integers.
    is_far = coarsest <= _MOST_SHALLOW_LEVELS and max(abs(window.x), abs(window.y)) > _FARTHEST_SHALLOW_BLOCK
    if is_far or not finest <= level <= coarsest:
        return _BLANK
    if isinstance(source, Automaton):
        (x, y, width, height), zoom = window, 1 << max(-level, 0)
        blocks = Box(x // zoom, y // zoom, -(-(x % zoom + width) // zoom), -(-(y % zoom + height) // zoom))
        pixels = source.pixels(View(max(level, 0), zoom, blocks))[y % zoom :, x % zoom :][:height, :width]
        return Box(0, 0, width, height), pixels.tobytes()
    box = full_bounds_of(source)
    part = box and Box.spanning(*(side >> level for side in (box.x, box.y, box.right, box.bottom))).pad(2)
    if not (part := part and part.intersect(window)):
        return _BLANK
    return part.shift(-window.x, -window.y), pixels_of(source, View(level, 1, part)).tobytes()
