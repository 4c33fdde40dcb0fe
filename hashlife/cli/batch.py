"""One question, asked of one pattern or of many."""

import csv
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import click

from hashlife.api import loading
from hashlife.cli import patterns
from hashlife.cli.notices import BAD_INPUT, UNDECIDED, UNEXPECTED, PassedOver, long_work, printable
from hashlife.errors import SYSTEM_RAN_OUT, HashlifeError
from hashlife.io.collections import Item, Walk, matching
from hashlife.io.sources import describe
from hashlife.runtime.limits import DEFAULT_LIMITS, set_thread_limit

Facts = dict[str, Any]

_SECONDS_ALONE = 0.5
"""A batch that takes longer is worth starting workers for."""
_JOBS_PER_WORKER = 200
"""Most patterns take a moment, and a few take half a minute."""
_STARTS_OF_FORMULAS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Question:
    keys: Sequence[str]
    ask: Callable[..., Facts]
    """It takes a pattern and `progress`, perhaps in another process."""
    show: Callable[[Facts], None]
    brief: Callable[[Facts], str]
    exit_code: Callable[[Facts], int] = lambda _: 0
    may_be_long: bool = True


def answer(
    question: Question, sources: Sequence[str], rule: str | None, as_json: bool, as_lines: bool, as_table: bool
) -> None:
    if as_json + as_lines + as_table > 1:
        raise click.UsageError("give only one of --json, --jsonl and --csv")
    items = _items(sources)
    first = [next(items)]
    if not first[0].is_open:
        first += islice(items, 1)
    if len(first) == 1 and not (as_lines or as_table):
        with long_work("examining") if question.may_be_long else nullcontext() as progress:
            facts = question.ask(loading.load_item(first[0], rule), progress=progress)
        patterns.show(facts, True) if as_json else question.show(facts)
        sys.exit(question.exit_code(facts))
    if as_json:
        raise click.UsageError("--json prints one object; for several patterns give --jsonl")
    keys, codes = ["source", "line", *question.keys, "error"], {0}
    table = csv.writer(sys.stdout, lineterminator="\n")
    if as_table:
        table.writerow(keys)
    for row in _rows(question, chain(first, items), rule):
        codes.add(BAD_INPUT if "error" in row else question.exit_code(row))
        if as_table:
            table.writerow([_cell(row.get(key)) for key in keys])
        elif as_lines:
            click.echo(json.dumps(row))
        else:
            words = f"error: {row['error']}" if "error" in row else question.brief(row)
            click.echo(printable(f"{row['source']}: {words}"))
    sys.exit(min(codes, key=[BAD_INPUT, UNDECIDED, UNEXPECTED, 0].index))


def _items(sources: Sequence[str]) -> Iterator[Item]:
    names = [name for source in sources for name in matching(source)]
    passed_over = PassedOver()
    walk = Walk(on_passed_over=passed_over.add)
    for name in names:
        found = patterns.items_of(name, walk, is_alone=len(names) == 1)
        yield from found if len(names) == 1 else map(Item.in_memory, found)  # A worker cannot be sent a stream.
    passed_over.tell()


def _rows(question: Question, items: Iterator[Item], rule: str | None) -> Iterator[Facts]:
    workers, began = min(DEFAULT_LIMITS.threads, DEFAULT_LIMITS.processes_with_room()), time.monotonic()
    for item in items:
        yield _row(question.ask, item, rule, None)
        if workers > 1 and time.monotonic() > began + _SECONDS_ALONE:
            break
    if next_items := list(islice(items, workers)):
        from hashlife.workers.local import LocalPool

        with closing(LocalPool(len(next_items))) as pool:
            tasks = ((question.ask, item, rule, 1) for item in chain(next_items, items))
            yield from pool.results(_row, tasks, _JOBS_PER_WORKER)


def _row(ask: Callable[..., Facts], item: Item, rule: str | None, threads: int | None) -> Facts:
    if threads:
        set_thread_limit(threads)
        sys.set_int_max_str_digits(0)
    row: Facts = {"source": item.name} | ({"line": item.line} if item.line else {})
    try:
        return row | ask(loading.load_item(item, rule), progress=None)
    except (HashlifeError, MemoryError) as error:
        return row | {"error": str(error).removeprefix(f"{describe(item.name)}: ") or SYSTEM_RAN_OUT}


def _cell(value: object) -> object:
    """A spreadsheet must not take a name for a formula."""
    if isinstance(value, str):
        text = printable(value)
        return "'" + text if text.lstrip().startswith(_STARTS_OF_FORMULAS) or text.startswith("\t") else text
    return "" if value is None else json.dumps(value)
