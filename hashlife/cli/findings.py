"""Printing what the analyses found."""

import click

from hashlife.analysis.naming import common_name


def show_census(census: dict[str, int]) -> None:
    rows = [(f"{count:,}", common_name(code) or "", code) for code, count in census.items()]
    count_width, name_width = (max(len(row[column]) for row in rows) for column in (0, 1))
    for count, name, code in rows:
        click.echo(f"{count:>{count_width}}  {name:{name_width}}  {code}")


def show_no_answer(lack: str, verdict: str, reason: str) -> None:
    hint = "; --limit examines more" if reason.endswith(("generation", "generations")) else ""
    click.echo(f"undecided: {reason}{hint}" if verdict == "undecided" else f"{lack}: {reason}")
