"""Arguments and options that several verbs share."""

from collections.abc import Callable
from typing import Any

import click

from hashlife.errors import ArgumentError
from hashlife.quantities import parse_count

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
    from hashlife.memory import set_memory_cap

    set_memory_cap(size)


COUNT = _Parsed("count", parse_count)

pattern = click.argument("source", metavar="PATTERN")
rule = click.option("--rule", metavar="RULE", help="Use this rule instead of the pattern's own.")
to = click.option(
    "--to", type=click.Choice(FORMAT_NAMES, case_sensitive=False), help="The format to write, whatever the suffix."
)
limit = click.option(
    "--limit",
    type=COUNT,
    help="Examine this many unsettled generations.  [default: 1e7, or half a minute's work if that is less]",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
memory = click.option(
    "--memory",
    type=_Parsed("size", _set_cap),
    expose_value=False,
    help="The memory cap, such as 512M or 2G.  [default: half of what there is]",
)
