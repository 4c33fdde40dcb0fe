"""The parts of the Python interface agree with each other, and with the command line."""

import io
import json

import pytest

import hashlife as hl


def test_a_box_has_names_and_is_still_a_tuple():
    gun = hl.load("gosper-glider-gun")
    box = gun.bounds
    assert box == (0, 0, 36, 9)
    assert box.width == 36
    assert box.right == 35
    assert box.pad(1) == (-1, -1, 38, 11)
    assert box.union(hl.Box(-5, 20, 1, 1)) == (-5, 0, 41, 21)
    assert box.intersect(box.shift(35, 8)) == (35, 8, 1, 1)
    assert box.intersect(box.shift(36, 0)) is None
    assert gun.crop(hl.Box(0, 0, 4, 9)) == gun.crop((0, 0, 4, 9)) == gun.crop(0, 0, 4, 9) == hl.parse("4$2o$2o!")


def test_an_apgcode_is_a_format(tmp_path):
    assert hl.load("glider").to_text("apgcode") == "xq4_153\n"
    hl.load("glider").save(tmp_path / "ship.apg")
    assert (tmp_path / "ship.apg").read_text() == "xq4_153\n"


def test_every_census_has_names():
    assert hl.lifespan("traffic-light").names == hl.census("traffic-light").names == {"xp2_7": "blinker"}
    assert hl.classify("gosper-glider-gun").names == {"xq4_153": "glider"}


@pytest.mark.parametrize(
    "ask",
    [
        hl.lifespan,
        hl.census,
        hl.classify,
        hl.metafy,
        hl.draw,
        lambda source: hl.populations(source, "2*3"),
        lambda source: hl.predecessor(source, generations="1").verdict,
        lambda source: hl.ant(steps="1e2", start=source),
    ],
)
def test_functions_take_what_load_takes(ask):
    assert ask("bo$2bo$3o!") == ask(io.BytesIO(b".O\n..O\nOOO")) == ask(hl.parse("bo$2bo$3o!"))


def test_counts_are_written_as_on_the_command_line(cli):
    assert hl.load("glider").advance("4*1e30").generation == 4 * 10**30
    assert json.loads(cli("run", "glider", "-g", "4*35328", "--json").out)["generation"] == 141312
    assert hl.worm("1040512", steps="1e2").steps == 100
    assert hl.search_soups("2^1", seed="s").soups == 2
    with pytest.raises(hl.ArgumentError, match="float"):
        hl.load("glider").advance(1e30)


def test_print_shows_a_small_pattern():
    assert str(hl.load("glider")) == ".O.\n..O\nOOO"
    assert str(hl.load("breeder")) == repr(hl.load("breeder"))


def test_the_catalog_can_be_listed():
    guns = hl.catalog("simkin")
    assert (len(hl.catalog()) > 170) is True
    assert hl.load(guns[0].name).name == guns[0].title


def test_draw_has_the_options_of_the_verb(cli, tmp_path):
    cli("draw", "r-pentomino", "-g", "2e3", "--whole", "--rule", "B38/S23", "--size", 300, "-o", "verb.png")
    hl.draw("r-pentomino", tmp_path / "function.png", generations="2e3", whole=True, rule="B38/S23", size=300)
    assert (tmp_path / "verb.png").read_bytes() == (tmp_path / "function.png").read_bytes()
    assert hl.draw("r-pentomino", tmp_path / "ash.png", generations=20_000) == 30
