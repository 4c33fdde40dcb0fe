"""Stored documents."""

import json
import shutil
import stat
from pathlib import Path
from zipfile import ZipFile

import pytest

import hashlife as hl
import oracle
from hashlife.viewer.storage import Document, File, Storage

SAMPLE = Path(__file__).parents[1] / "data" / "viewer-document-version-1.zip"
NAME = "0123456789abcdef"
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]


@pytest.fixture
def sample(folder):
    folder.mkdir(parents=True)
    return Path(shutil.copy(SAMPLE, folder / f"{NAME}.zip"))


def test_a_document_of_version_1_opens(sample, launch):
    client = launch.client(document=NAME)
    start = oracle.moved(GLIDER, 2**70, -5)
    assert set(client.pattern.cells()) == oracle.run(start, 10)
    assert (client.pattern.name, str(client.pattern.rule), client.pattern.generation) == ("Sample", "LifeHistory", 10)
    assert client.opening["kind"] == "ant"
    assert client.opening["views"] == {"life": {"centre": [str(2**86), "0"], "zoom": 3.5, "speed": 2}}
    client.act("reset")
    assert oracle.states_of(client.pattern) == dict.fromkeys(start, 1)
    assert client.act("switch", kind="ant")["state"]["facts"]["Cells"] == "834"
    polygons = hl.polygon(hl.random_polygons(96, 64, seed=7, density=0.02), generations=3)
    assert list(map(int, client.act("switch", kind="polygon")["state"]["facts"].values())) == [
        *polygons.counts.values()
    ]


def test_only_the_owner_can_read_them_and_what_was_only_opened_is_not_kept(launcher, folder):
    launch = launcher(hl.load("acorn"))
    client = launch.client()
    client.act("box")
    assert not launch.workspace.documents()
    client.act("draw", cells=[[9, 9]], state=1)
    launch.stop()
    [path] = folder.iterdir()
    assert [stat.S_IMODE(part.stat().st_mode) for part in (folder, path)] == [0o700, 0o600]
    assert hl.load(f"{path}/start.mc") == client.pattern


def test_two_launches_that_change_one_document_keep_both(sample, launcher):
    clients = [launcher().client(document=NAME) for _ in range(2)]
    for count, client in enumerate(clients, 1):
        client.act("draw", cells=[[x, 0] for x in range(count)], state=1)
        client.launch.stop()
    assert sorted(stored["population"] for stored in Storage(sample.parent).summaries()) == ["6", "7"]


def test_a_table_from_a_file_is_kept_with_the_document(folder, tmp_path):
    table = tmp_path / "Fading.rule"
    table.write_text("@RULE Fading\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n")
    pattern = hl.parse("o!", rule=str(table))
    Storage(folder).write(file := File(), Document(pattern, pattern))
    table.unlink()
    assert Storage(folder).read(file.name)[1].pattern.advance(1).states == {2: 1}


@pytest.mark.parametrize(("change", "cause"), [({"version": 2}, "newer"), ({"kind": 5}, "damaged"), (None, "damaged")])
def test_a_document_that_cannot_be_read_says_why_and_stays(sample, launch, change, cause):
    if change:
        with ZipFile(SAMPLE) as old, ZipFile(sample, "w") as new:
            new.writestr("document.json", json.dumps(json.loads(old.read("document.json")) | change))
    else:
        sample.write_bytes(SAMPLE.read_bytes()[:300])
    content, client = sample.read_bytes(), launch.client(document=NAME)
    assert cause in client.opening["error"]
    assert cause in launch.workspace.documents()[0]["error"]
    client.act("draw", cells=[[0, 0]], state=1)
    assert cause in client.act("resume", document=NAME)["error"]
    launch.stop()
    assert client.pattern
    assert sample.read_bytes() == content
