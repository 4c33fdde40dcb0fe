import logging
import os
import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from hashlife.cli import options
from hashlife.cli.messages import long_work, note, printable

if TYPE_CHECKING:
    from hashlife.soups.results import SoupSearch


@click.command()
@click.argument("count", metavar="N", type=options.COUNT)
@click.option("--seed", required=True, help="A soup's id is this text, followed by its number.")
@click.option(
    "--symmetry",
    type=click.Choice(["C1", "C2_1", "D2_+1", "D4_+1", "D8_1"], case_sensitive=False),
    metavar="NAME",
    default="C1",
    help="C1, C2_1, D2_+1, D4_+1 or D8_1.  [default: C1]",
)
@click.option("--rule", default="B3/S23", metavar="RULE", show_default=True)
@click.option("--longest", type=options.COUNT, default=10, show_default=True, help="How many of the longest-lived.")
@click.option("--limit", type=options.COUNT, help="Examine soups that stay unsettled for this many generations.")
@click.option("--workers", type=click.IntRange(min=1), help="Local processes.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Use the Dask cluster there, such as tcp://127.0.0.1:8786.")
@click.option("-o", "--output", "path", metavar="FILE", help="Keep the search in this file, and go on from it.")
@options.memory
@options.as_json
def soups(count: int, as_json: bool, **settings: Any) -> None:
    """Run random soups to ash, with the ids of apgsearch.

    Any verb takes soup:ID as a PATTERN.
    """
    from hashlife.cli import patterns
    from hashlife.soups.search import search_soups

    if settings["path"] == patterns.STANDARD_STREAM:
        raise click.UsageError("-o needs a file to keep the search in; --json prints the findings")
    logging.disable()  # Dask and loky log what we report ourselves, or mend.
    try:
        with long_work("searching") as progress:
            found = search_soups(count, **settings, progress=progress)
    except KeyboardInterrupt:
        if settings["path"] and os.path.isfile(settings["path"]):
            note(f"the search is kept in {settings['path']}; the same command goes on from there")
        raise
    if as_json:
        patterns.show(asdict(found), as_json)
    else:
        _show(found)


def _show(found: "SoupSearch") -> None:
    from hashlife.analysis.report.phrases import counted
    from hashlife.cli import findings

    objects = counted(sum(found.census.values()), "object")
    click.echo(
        printable(f"{counted(found.soups, 'soup')} of seed {found.seed}, {found.rule}, {found.symmetry}: {objects}")
    )
    common = {code: count for code, count in found.census.items() if code not in found.rare}
    if common:
        click.echo("\nCommon objects")
        findings.show_census(common)
    if found.rare:
        click.echo("\nRare objects, and soups that hold them")
        remarks = {code: printable(shlex.join(ids)) for code, ids in found.rare.items()}
        findings.show_census({code: found.census[code] for code in found.rare}, remarks)
    for title, rows in (
        ("Longest-lived", [(soup.id, counted(soup.lifespan, "generation")) for soup in found.longest]),
        ("Growing, and left out of the census", [(soup.id, soup.reason) for soup in found.growing]),
        ("Undecided", [(soup.id, soup.reason) for soup in found.undecided]),
    ):
        if rows:
            click.echo(f"\n{title}")
            width = max(len(shlex.quote(soup_id)) for soup_id, _ in rows)
            for soup_id, remark in rows:
                click.echo(printable(f"{shlex.quote(soup_id):{width}}  {remark}"))
