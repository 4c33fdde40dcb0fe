"""Printing what a search found, with the finds first."""

import json
import shlex

import click

from hashlife.analysis.report.phrases import counted
from hashlife.cli.answers import show_census
from hashlife.cli.notices import printable
from hashlife.rule import LIFE
from hashlife.soups.search_results import Id, Report

_LONG_SETTLED = "1e7"


def show(found: Report, title: str, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(found, default=lambda part: {k: v for k, v in vars(part).items() if k[0] != "_"}))
        return
    click.echo(printable(f"{title}: {counted(sum(found.census.values()), 'object')}"))
    _show_rare(found, "Rare oscillators and spaceships", [code for code in found.rare if not code.startswith("xs")])
    _show_rows("Growing, and left out of the census", [(soup.id, soup.reason) for soup in found.growing])
    _show_rows("Longest-lived", [(soup.id, counted(soup.lifespan, "generation")) for soup in found.longest])
    _show_rare(found, "Rare still lifes", [code for code in found.rare if code.startswith("xs")])
    _show_rows("Undecided", [(soup.id, soup.reason) for soup in found.undecided])
    if common := {code: count for code, count in found.census.items() if code not in found.rare}:
        click.echo("\nCommon objects")
        show_census(common)
    _show_rows("Could not be read", [(unread.id, unread.error) for unread in getattr(found, "errors", ())])


def _show_rare(found: Report, title: str, codes: list[str]) -> None:
    if not codes:
        return
    codes.sort(key=found.census.__getitem__)
    click.echo(f"\n{title}, and where they are")
    show_census({code: found.census[code] for code in codes}, {code: _quoted(*found.rare[code]) for code in codes})
    if code := next((code for code in codes if not code.startswith("ov_")), None):
        words = [
            found.source_of(found.rare[code][0]),
            "-g",
            _LONG_SETTLED,
            *["--rule", found.rule] * (found.rule != str(LIFE)),
        ]
        # A ship will have flown out of any picture of the ash.
        words = (
            ["find", *words, code]
            if code.startswith("xq")
            else ["draw", *words, "--highlight", code, "-o", f"{code[:60]}.png"]
        )
        click.echo(f"To see the first: hashlife {_quoted(*words)}")


def _show_rows(title: str, rows: list[tuple[Id, str]]) -> None:
    if rows:
        click.echo(f"\n{title}")
        width = max(len(_quoted(soup_id)) for soup_id, _ in rows)
        for soup_id, remark in rows:
            click.echo(f"{_quoted(soup_id):{width}}  {printable(remark)}")


def _quoted(*words: object) -> str:
    return printable(shlex.join(map(str, words)))
