"""Reading, writing and describing patterns for the verbs."""

import json
import sys
from collections.abc import Iterator
from typing import Any

import click

from hashlife.api import loading
from hashlife.cli.notices import note, printable
from hashlife.errors import FileError, HashlifeError, about_file
from hashlife.io import save
from hashlife.io.collections import Item, Walk
from hashlife.io.portability import trouble_in_golly
from hashlife.io.sources import describe
from hashlife.pattern import Box, Pattern, record_of
from hashlife.rule import Rule
from hashlife.runtime import atomic

STANDARD_STREAM = "-"


def read(source: str, rule: Rule | str | None = None) -> Pattern:
    return loading.load(sys.stdin.buffer if source == STANDARD_STREAM else source, rule=rule)


def items_of(source: str, walk: Walk, is_alone: bool) -> Iterator[Item]:
    """Yield the patterns of an argument. Unless it is the only one, a failure becomes an item and spoils no other."""
    opened = sys.stdin.buffer if source == STANDARD_STREAM else source
    try:
        items = walk.items(opened)
        first = next(items, None)
        if first is None:
            raise FileError(f"there are no patterns in {describe(opened)}")
        yield first
        yield from items
    except HashlifeError as error:
        if is_alone:
            raise
        yield Item(source, error)


def read_part(source: str, whole: Pattern) -> Pattern:
    """It is read under the rule of the whole."""
    return read(source, whole.rule.plain.on_plane)


class Destination:
    """A file or standard output. It is checked when it is made, before any long work."""

    def __init__(self, name: str, format_name: str | None) -> None:
        self.path = None if name == STANDARD_STREAM else save.as_path(name)
        self.format = (
            save.choose_format(self.path, format_name) if self.path else save.format_named(format_name or "rle")
        )
        self.name = str(self.path or "standard output")
        if self.path:
            with about_file(self.name):
                atomic.check_writable(self.path)

    def check_rule(self, pattern: Pattern) -> None:
        with about_file(self.name):
            save.check_rule(record_of(pattern), self.format)

    def write(self, pattern: Pattern) -> None:
        if self.path.is_char_device() if self.path else sys.stdout.isatty():  # A terminal would obey escape codes.
            name, author = (printable(text or "") for text in (pattern.name, pattern.author))
            pattern = pattern.with_notes(name=name, author=author, comments=map(printable, pattern.comments))
        record = record_of(pattern)
        if self.path:
            save.write(record, self.path, self.format)
        else:
            sys.stdout.buffer.writelines(save.chunks(record, self.format))
            sys.stdout.buffer.flush()
        if lost := save.losses(record, self.format):
            note(f"{self.name}: {self.format.title} cannot hold the {', '.join(lost)}")
        is_packed = self.path is not None and save.is_packed(self.path)
        if trouble := trouble_in_golly(record, self.format, is_packed):
            note(f"{self.name}: {trouble}")


class Result:
    """What becomes of a verb's pattern: it is saved if there is an -o, and summed up unless that took the output."""

    def __init__(self, output: str | None, format_name: str | None, as_json: bool) -> None:
        if as_json and output == STANDARD_STREAM:
            raise click.UsageError("--json and -o - both want standard output")
        if format_name and output is None:
            raise click.UsageError("--to needs -o FILE")
        self.destination = None if output is None else Destination(output, format_name)
        self._as_json = as_json

    def check_rule(self, pattern: Pattern) -> None:
        if self.destination:
            self.destination.check_rule(pattern)

    def save(self, pattern: Pattern) -> None:
        if self.destination:
            self.destination.write(pattern)

    def deliver(self, pattern: Pattern, **facts: int) -> None:
        self.save(pattern)
        if not self.destination or self.destination.path:
            show(summary(pattern) | facts, self._as_json)


def summary(pattern: Pattern) -> dict[str, Any]:
    return {
        "generation": pattern.generation,
        "population": pattern.population,
        "bounds": pattern.bounds,
        "rule": str(pattern.rule),
        "states": pattern.states,
    }


def show(facts: dict[str, Any], as_json: bool) -> None:
    """Print facts as JSON, or as a table without those that are None."""
    if as_json:
        click.echo(json.dumps(facts))
        return
    if facts.get("states", {}).keys() <= {1}:
        facts = facts | {"states": None}
    lines = [(key.replace("_", " "), _spell(key, value)) for key, value in facts.items() if value is not None]
    width = max(len(key) for key, texts in lines if texts) + 2
    for key, texts in lines:
        for index, text in enumerate(texts):
            click.echo(f"{'' if index else key:{width}}{printable(text)}".rstrip())


def spell_box(box: Box) -> str:
    return f"{box.width:,} x {box.height:,} at ({box.x}, {box.y})"


def _spell(key: str, value: Any) -> list[str]:
    if key == "bounds":
        return [spell_box(value)]
    if isinstance(value, int) and not isinstance(value, bool) and key != "year":
        return [f"{value:,}"]
    if key in ("states", "states_at"):
        return [f"{state}: {count:,}" for state, count in value.items()]
    if key == "population_at":
        return [f"generation {value[0]:,} is {value[1]:,}"]
    if key in ("displacement", "position"):
        return [f"({value[0]}, {value[1]})"]
    return list(map(str, value)) if isinstance(value, list | tuple) else [str(value)]
