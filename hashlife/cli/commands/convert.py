import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hashlife.cli import options
from hashlife.cli.messages import BAD_INPUT, note, report
from hashlife.errors import FileError, HashlifeError, about_file

if TYPE_CHECKING:
    from hashlife.pattern import Pattern


@click.command()
@click.argument("sources", metavar="PATTERN...", nargs=-1, required=True)
@click.argument("output", metavar="OUT")
@options.to
@click.option("--gzip", "pack", is_flag=True, help="Compress the files written into a folder.")
@click.option("--force", is_flag=True, help="Replace files that are already in the folder.")
@click.option("--crop", type=options.BOX, help="Keep only these cells.")
@click.option("--flip", type=click.Choice(["x", "y"]), help="Swap left and right (x), or top and bottom (y).")
@click.option("--rotate", type=click.Choice(["90", "180", "270", "-90"]), help="Turn clockwise about the cell (0, 0).")
@click.option("--shift", type=options.PAIR, help="Move by so many cells.")
@options.rule
@options.memory
def convert(sources: tuple[str, ...], output: str, to: str | None, pack: bool, force: bool, **changes: Any) -> None:
    """Write patterns in another format.

    OUT is a file, whose suffix gives the format (.rle, .mc, .cells or .lif, and .gz after it compresses),
    or - for standard output. Several patterns, or a folder with its subfolders, go into the folder OUT.
    A pattern is first cropped, then flipped, then rotated, and last shifted.
    """
    from hashlife.cli import patterns
    from hashlife.io import save
    from hashlife.io.collections import matching

    names, path = [name for source in sources for name in matching(source)], save.as_path(output)
    is_file = not path.is_dir() and (output == patterns.STANDARD_STREAM or save.format_of(path))
    if path.is_dir() or output.endswith(("/", os.sep)) or len(names) > 1 or (os.path.isdir(names[0]) and not is_file):
        if is_file:
            raise click.UsageError(f"several patterns need a folder to go into, not {output}")
        suffix = save.format_named(to or "rle").suffixes[0] + ".gz" * pack
        _convert_many(_listed(names, path), path, suffix, to or "rle", force, changes)
    elif pack:
        raise click.UsageError("--gzip is for folders; for one file, end its name with .gz")
    else:
        destination = patterns.Destination(output, to)
        destination.write(_changed(names[0], **changes))


def _changed(
    source: str, rule: str | None, crop: Any, flip: str | None, rotate: str | None, shift: tuple[int, int] | None
) -> "Pattern":
    from hashlife.cli import patterns

    pattern = patterns.read(source, rule)
    with about_file(source):
        pattern = pattern.crop(crop) if crop else pattern
        pattern = pattern.flip_x() if flip == "x" else pattern.flip_y() if flip else pattern
        pattern = pattern.rotate(int(rotate)) if rotate else pattern
        return pattern.shift(*shift) if shift else pattern


def _listed(sources: list[str], output: Path) -> dict[str, Path]:
    """Each pattern, and the subfolder that it goes into."""
    from hashlife.io.collections import files_under, identity

    places: dict[str, Path] = {}
    for source in sources:
        if os.path.isdir(source):
            seen = {identity(output)} if output.is_dir() else set()
            for path in files_under(Path(source), seen):
                places |= _with_members(str(path), path.parent.relative_to(source))
        else:
            places |= _with_members(source, Path())
    if not places:
        raise FileError(f"there are no files in {', '.join(sources)}")
    return places


def _with_members(source: str, subfolder: Path) -> dict[str, Path]:
    """An archive is like a folder of its name."""
    from hashlife.io.collections import members

    parts = {name: re.split(r"[/\\:]", name.removeprefix(source))[:-1] for name in members(source)}
    return {name: subfolder.joinpath(Path(source).stem, *parts[name]) for name in parts} or {source: subfolder}


def _convert_many(
    places: dict[str, Path], folder: Path, suffix: str, to: str, force: bool, changes: dict[str, Any]
) -> None:
    from hashlife.cli import patterns
    from hashlife.io.collections import identity

    # Even --force does not let a file of this run, read or written, be replaced by another's conversion.
    owners = {identity(Path(name)): name for name in places if os.path.isfile(name)}
    failed = []
    for name, subfolder in places.items():
        try:
            pattern, target = _changed(name, **changes), folder / subfolder / (_stem(name) + suffix)
            if os.path.exists(target) and (owner := owners.get(identity(target), name)) != name:
                raise FileError(f"{name}: {target} is taken by {owner}")
            if os.path.lexists(target) and not force:
                raise FileError(f"{name}: {target} is there already; --force replaces it")
            with about_file(target.parent):
                target.parent.mkdir(parents=True, exist_ok=True)
            patterns.Destination(str(target.absolute() if str(target).startswith("~") else target), to).write(pattern)
            owners[identity(target)] = name
        except HashlifeError as error:
            report(error)
            failed.append(name)
    count = f"converted {len(places) - len(failed)} of {len(places)}"
    note(f"{count}; failed: {', '.join(failed)}" if failed else count)
    if failed:
        sys.exit(BAD_INPUT)


def _stem(name: str) -> str:
    from hashlife.io import save

    path = Path(Path(name).stem if save.is_packed(Path(name)) else name)
    return path.stem if save.format_of(path) or path.suffix == ".txt" else path.name
