import pytest

import hashlife as hl
import hashlife_catalog
import oracle

ENTRIES = hashlife_catalog.entries()


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_every_name_finds_its_entry(entry):
    assert all(hashlife_catalog.find(name) is entry for name in entry.names)
    assert entry.claims
    assert hl.load(entry.name).name == entry.title


@pytest.mark.parametrize(
    "entry",
    [e for e in ENTRIES if e.kind in ("still life", "oscillator", "spaceship") and e.rule == "B3/S23"],
    ids=lambda e: e.name,
)
def test_periods_and_speeds_hold_under_the_naive_stepper(entry):
    start = cells = set(hl.load(entry.name).cells())
    for _ in range(entry.claims["period"] - 1):
        cells = oracle.step(cells)
        assert oracle.at_origin(cells) != oracle.at_origin(start)
    assert oracle.step(cells) == oracle.moved(start, *entry.claims.get("displacement", (0, 0)))


@pytest.mark.parametrize(
    "entry", [e for e in ENTRIES if {"lifespan", "population_at"} & set(e.claims)], ids=lambda e: e.name
)
def test_populations_are_those_that_bgolly_gave(entry):
    generation, population = entry.claims.get("population_at") or (
        entry.claims["lifespan"],
        entry.claims["final_population"],
    )
    assert hl.load(entry.name).advance(generation).population == population


def test_names_ignore_case_spaces_and_hyphens():
    assert hl.load("Gosper Glider_gun") == hl.load("gosperglidergun") == hl.load("gosper-glider-gun")
    assert hl.load("LWSS").name == "lightweight spaceship"
    assert hl.load("52513m").population == 131


def test_a_miss_suggests_near_names():
    with pytest.raises(hl.FileError, match="did you mean acorn"):
        hl.load("acron")


def test_a_file_comes_before_the_catalog_but_a_folder_does_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "acorn").write_text("3o!")
    (tmp_path / "block").mkdir()
    assert (hl.load("acorn").population, hl.load("block").population) == (3, 4)


def test_the_eater_survives_its_glider():
    scene = hl.load("glider-meets-eater")
    assert set(scene.advance(100).cells()) == {(x, y) for x, y in scene.cells() if y > 3}
