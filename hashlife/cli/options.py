"""Arguments and options that several verbs share."""

import os
import re
from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from hashlife.errors import ArgumentError
from hashlife.runtime.quantities import parse_count, signed_count_of

FORMAT_NAMES = ["rle", "mc", "cells", "life105", "life106", "apgcode"]


class _Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """Text that makes no sense is a usage error; a number past our limits is bad input."""

    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(str(value))
        except ArgumentError as error:
            self.fail(str(error), param, ctx)


def _set_cap(size: str) -> None:
    from hashlife.runtime.limits import set_memory_cap

    set_memory_cap(size)


def _set_threads(ctx: click.Context, param: click.Parameter, count: int | None) -> None:
    from hashlife.runtime.limits import set_thread_limit

    set_thread_limit(count)


def _parse_box(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"(?:-?[0-9]{1,1000},){2}[1-9][0-9]{0,1000},[1-9][0-9]{0,1000}", text.replace(" ", "")):
        raise ArgumentError(f"{text!r} is not a box such as -5,0,20,10: x, y, width and height")
    return tuple(map(int, text.split(",")))


def _parse_area(text: str) -> tuple[int, ...]:
    if not (sides := re.fullmatch(r"([1-9][0-9]{0,15})[xX\xd7]([1-9][0-9]{0,15})", text.strip())):
        raise ArgumentError(f"{text!r} is not a size such as 80x60")
    return tuple(map(int, sides.groups()))


def _parse_pair(text: str) -> tuple[int, ...]:
    if text.count(",") != 1:
        raise ArgumentError(f"{text!r} is not a pair such as -5,20")
    return tuple(signed_count_of(part, "a distance") for part in text.split(","))


def _parse_symmetry(text: str) -> str:
    from hashlife.io.soup_ids import symmetry_named

    return symmetry_named(text)


SYMMETRY = _Parsed("name", _parse_symmetry)
PAIR = _Parsed("x,y", _parse_pair)
SIGNED_COUNT = _Parsed("count", lambda text: signed_count_of(text, "a count"))
AREA = _Parsed("WxH", _parse_area)
COUNT = _Parsed("count", parse_count)
BOX = _Parsed("x,y,w,h", _parse_box)

pattern = click.argument("source", metavar="PATTERN")
later = click.option("-g", "--generations", type=SIGNED_COUNT, default=0, help="Look this many generations later.")
output = click.option("-o", "--output", metavar="FILE", help="Save the result; - is standard output.")
seconds = click.option(
    "--seconds",
    "--time-limit",
    type=click.FloatRange(0, 1e9, True, True),
    default=60,
    show_default=True,
    help="Give up after this long.",
)
to = click.option(
    "--to", type=click.Choice(FORMAT_NAMES, case_sensitive=False), help="The format to write, whatever the suffix."
)
limit = click.option(
    "--limit",
    type=COUNT,
    help="Examine this many unsettled generations.  [default: 1e7, or half a minute's work if that is less]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
threads = click.option(
    "--threads",
    type=click.IntRange(min=1),
    callback=_set_threads,
    expose_value=False,
    help="Use at most this many.  [default: all cores]",
)
memory = click.option(
    "--memory",
    type=_Parsed("size", _set_cap),
    expose_value=False,
    help="The memory cap, such as 512M or 2G.  [default: half of what there is]",
)


def _add_rule_folders(ctx: click.Context, param: click.Parameter, folders: tuple[str, ...]) -> None:
    if folders:
        os.environ["HASHLIFE_RULES"] = os.pathsep.join([*folders, os.environ.get("HASHLIFE_RULES", "")])


def rule(command: Callable[..., Any]) -> Any:
    folders = click.option(
        "--rules",
        metavar="FOLDER",
        multiple=True,
        type=click.Path(exists=True, file_okay=False),
        callback=_add_rule_folders,
        expose_value=False,
        help="Look here for rule files.",
    )
    chosen = click.option("--rule", metavar="RULE", help="Use this rule, or rule file, instead of the pattern's own.")
    return chosen(folders(command))


def batch(command: Callable[..., Any]) -> Any:
    """For a verb that takes many patterns. It passes these options on to `batch.answer`."""
    options = [
        click.argument("sources", metavar="PATTERN...", nargs=-1, required=True),
        rule,
        memory,
        threads,
        as_json,
        click.option("--jsonl", "as_lines", is_flag=True, help="Print a JSON object on a line for each pattern."),
        click.option("--csv", "as_table", is_flag=True, help="Print a table with a row for each pattern."),
    ]
    return _with(options, command)


def search(command: Callable[..., Any]) -> Any:
    options = [
        click.option("--longest", type=COUNT, default=10, show_default=True, help="How many of the longest-lived."),
        click.option("--limit", type=COUNT, help="Examine soups that stay unsettled for this many generations."),
        click.option("--workers", type=click.IntRange(min=1), help="Local processes.  [default: all cores]"),
        click.option(
            "--scheduler", metavar="ADDRESS", help="Use the Dask cluster there, such as tcp://127.0.0.1:8786."
        ),
        memory,
        as_json,
    ]
    return _with(options, command)


def _with(options: list[Callable[..., Any]], command: Callable[..., Any]) -> Any:
    return reduce(lambda decorated, option: option(decorated), reversed(options), command)


def match(command: Callable[..., Any]) -> Any:
    exact = click.option("--exact", is_flag=True, help="Take the part only in the orientation and phase given.")
    margin = click.option("--margin", type=COUNT, default=1, show_default=True, help="Dead cells round each live one.")
    return exact(margin(command))


def picture_size(command: Callable[..., Any]) -> Any:
    size = click.option(
        "--size", type=int, help="The most pixels on a picture's side.  [default: 1200, or 600 for a GIF]"
    )
    return size(click.option("--frames", type=int, default=100, show_default=True, help="The most in a GIF.")(command))


def picture(command: Callable[..., Any]) -> Any:
    return click.option("-o", "--output", metavar="FILE", help="Draw a .png, .gif or .svg.")(picture_size(command))


def check_picture(output: str | None) -> None:
    if output is not None:
        from hashlife.pictures.drawing import checked_path

        checked_path(output)
