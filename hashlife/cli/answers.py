"""Printing what the analyses found."""

from collections.abc import Callable
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import click

from hashlife.analysis.report.naming import common_name


def asking(
    function: Callable[..., Any], result: type, limit: int | None
) -> tuple[list[str], Callable[..., dict[str, Any]]]:
    """The keys and the function of a `Question`."""
    return [field.name.rstrip("_") for field in fields(result)], partial(_ask, function, limit=limit)


def _ask(function: Callable[..., Any], *arguments: Any, **options: Any) -> dict[str, Any]:
    return {key.rstrip("_"): value for key, value in asdict(function(*arguments, **options)).items()}


def show_census(census: dict[str, int], remarks: dict[str, str] | None = None) -> None:
    rows = [(f"{count:,}", common_name(code) or "", code) for code, count in census.items()]
    count_width, name_width, code_width = (min(max(map(len, column)), 32) for column in zip(*rows, strict=True))
    for count, name, code in rows:
        remark = remarks[code] if remarks else ""
        click.echo(f"{count:>{count_width}}  {name:{name_width}}  {code:{code_width}}  {remark}".rstrip())


def show_no_answer(lack: str, verdict: str, reason: str) -> None:
    hint = "; --limit examines more" if reason.endswith(("generation", "generations")) else ""
    click.echo(f"undecided: {reason}{hint}" if verdict == "undecided" else f"{lack}: {reason}")
