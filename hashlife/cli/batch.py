"""Ask one question of one pattern or of many, and print the answers as text, as JSON or as a table."""

import csv
import json
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass
from itertools import chain, islice
from typing import NoReturn

import click

from hashlife.api import loading
from hashlife.cli import patterns
from hashlife.cli.notices import ANSWERED, BAD_INPUT, UNDECIDED, UNEXPECTED, PassedOver, long_work, printable
from hashlife.cli.options import BatchOptions
from hashlife.cli.patterns import Facts
from hashlife.errors import SYSTEM_RAN_OUT, HashlifeError
from hashlife.io.collections import Gatherer, Item, matching
from hashlife.io.sources import describe
from hashlife.pattern import Pattern
from hashlife.runtime.budget import Progress
from hashlife.runtime.limits import DEFAULT_LIMITS, set_thread_limit

Ask = Callable[[Pattern, Progress | None], Facts]

_SECONDS_ALONE = 0.5
"""Starting workers takes about this long, so only a batch that has lasted longer gets them."""

_JOBS_PER_WORKER = 200
"""So many may wait for each worker. Most patterns take a moment, and the few that take long must not hold up others."""

_EXIT_CODES_BY_WEIGHT = [BAD_INPUT, UNDECIDED, UNEXPECTED, ANSWERED]
"""A batch exits with the first of these that any of its rows has."""

_STARTS_OF_FORMULAS = ("=", "+", "-", "@")


def _always_answered(facts: Facts) -> int:
    return ANSWERED


@dataclass(frozen=True)
class BatchQuestion:
    """This is what a verb asks of each pattern, and how it prints the answer."""

    ask: Ask
    """It may be sent to another process, so it cannot be a lambda or an inner function."""
    keys: Sequence[str]
    """These are the keys of the facts, and so the columns of a table."""
    show: Callable[[Facts], None]
    """This prints the answer for a pattern that was given by itself."""
    brief: Callable[[Facts], str]
    """This returns the answer as one line, for a batch."""
    exit_code: Callable[[Facts], int] = _always_answered
    may_be_long: bool = True
    """This says whether it may need the engine, and so a progress bar."""


def answer(question: BatchQuestion, given: BatchOptions) -> NoReturn:
    """Print the answers for all the patterns of a command line, and exit."""
    forms = [form for form in (given["as_json"], given["as_lines"], given["as_table"]) if form]
    if len(forms) > 1:
        raise click.UsageError("give only one of --json, --jsonl and --csv")
    items = _items(given["sources"])
    first_items = [next(items)]
    if not first_items[0].is_open:  # An open stream is the only item, and asking for another would close it.
        first_items += islice(items, 1)
    if len(first_items) == 1 and not given["as_lines"] and not given["as_table"]:
        _answer_one(question, first_items[0], given)
    if given["as_json"]:
        raise click.UsageError("--json prints one object; for several patterns give --jsonl")
    _answer_many(question, chain(first_items, items), given)


def _answer_one(question: BatchQuestion, item: Item, given: BatchOptions) -> NoReturn:
    """Print the full answer for a pattern that was given by itself, and exit."""
    with long_work("examining") if question.may_be_long else nullcontext() as progress:
        facts = question.ask(loading.load_item(item, given["rule"]), progress)
    if given["as_json"]:
        patterns.show_json(facts)
    else:
        question.show(facts)
    sys.exit(question.exit_code(facts))


def _answer_many(question: BatchQuestion, items: Iterator[Item], given: BatchOptions) -> NoReturn:
    """Print a row for each pattern as it is worked out, and exit with the gravest code of any row."""
    columns = ["source", "line", *question.keys, "error"]
    csv_writer = csv.writer(sys.stdout, lineterminator="\n")
    if given["as_table"]:
        csv_writer.writerow(columns)
    exit_codes = {ANSWERED}
    for row in _rows(question.ask, items, given["rule"]):
        has_failed = "error" in row
        exit_codes.add(BAD_INPUT if has_failed else question.exit_code(row))
        if given["as_table"]:
            csv_writer.writerow([_csv_cell(row.get(column)) for column in columns])
        elif given["as_lines"]:
            patterns.show_json(row)
        else:
            words = f"error: {row['error']}" if has_failed else question.brief(row)
            click.echo(printable(f"{row['source']}: {words}"))
    sys.exit(min(exit_codes, key=_EXIT_CODES_BY_WEIGHT.index))


def _items(sources: Sequence[str]) -> Iterator[Item]:
    """Yield the patterns of all the arguments."""
    names = [name for source in sources for name in matching(source)]
    passed_over = PassedOver()
    gatherer = Gatherer(on_passed_over=passed_over.add)
    is_alone = len(names) == 1
    for name in names:
        for item in patterns.items_of(name, gatherer, is_alone):
            yield item if is_alone else item.in_memory()  # A worker cannot be sent a stream.
    passed_over.tell()


def _rows(ask: Ask, items: Iterator[Item], rule: str | None) -> Iterator[Facts]:
    """Yield the rows in order. They are worked out here at first, and by workers once the batch proves long."""
    most_workers = min(DEFAULT_LIMITS.threads, DEFAULT_LIMITS.processes_with_room())
    share_out_at = time.monotonic() + _SECONDS_ALONE
    for item in items:
        yield _row(ask, item, rule)
        if most_workers > 1 and time.monotonic() > share_out_at:
            break
    next_items = list(islice(items, most_workers))
    if next_items:
        from hashlife.workers.local import LocalPool

        with closing(LocalPool(len(next_items))) as pool:
            tasks = ((ask, item, rule) for item in chain(next_items, items))
            yield from pool.results(_row_in_worker, tasks, _JOBS_PER_WORKER)


def _row_in_worker(ask: Ask, item: Item, rule: str | None) -> Facts:
    set_thread_limit(1)  # The other workers keep the other cores busy.
    sys.set_int_max_str_digits(0)
    return _row(ask, item, rule)


def _row(ask: Ask, item: Item, rule: str | None) -> Facts:
    """Return where a pattern comes from, and then the facts about it or the error that it gave."""
    row: Facts = {"source": item.name}
    if item.line:
        row["line"] = item.line
    try:
        row |= ask(loading.load_item(item, rule), None)
    except HashlifeError as error:
        row["error"] = str(error).removeprefix(f"{describe(item.name)}: ")
    except MemoryError:
        row["error"] = SYSTEM_RAN_OUT
    return row


def _csv_cell(value: object) -> str:
    """Return a value as a cell of a table, in which a spreadsheet will not take a name for a formula."""
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value)
    text = printable(value)
    looks_like_formula = text.lstrip().startswith(_STARTS_OF_FORMULAS) or text.startswith("\t")
    return f"'{text}" if looks_like_formula else text
