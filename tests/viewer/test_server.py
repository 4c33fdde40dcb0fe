"""The server's guards, and its actions where a browser adds nothing."""

import json
import os
import random
import signal
import subprocess
import sys
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from starlette.responses import Response

import hashlife as hl
import oracle
from hashlife.geometry.nearest import nearest_cell
from hashlife.pattern import tree_of
from hashlife.runtime.budget import Budget
from hashlife.viewer import access, exchange
from hashlife.viewer.storage import Storage


def test_only_our_own_page_gets_in(launch):
    home, client = urlsplit(launch.url).path, launch.client()
    assert launch.request("").status == launch.request(f"{client.path}state", {}).status == 200
    for path in ("/", "/main.js", "/documents", "/wrong/", f"{home[:-2]}/", "/%C3%A9/"):
        assert launch.request(path).status == launch.request(f"{path}tabs", {}).status == 403
    for host in ("other.example", "127.0.0.1", "localhost:1"):
        assert launch.request("", Host=host).status == 403
    assert launch.request("tabs", {}, Origin="http://other.example").status == 403


def test_the_launch_address_works_once_and_soon(launch, monkeypatch):
    path = urlsplit(launch.viewer.launch_url()).path
    assert launch.request(path, Host="other.example").status == 403
    assert launch.request(path).getheader("Location") == urlsplit(launch.url).path
    assert launch.request(path).status == launch.request(f"{path}/documents").status == 403
    monkeypatch.setattr(access, "_SECONDS_TO_LAUNCH", 0)
    assert launch.request(urlsplit(launch.viewer.launch_url()).path).status == 403


def test_another_user_cannot_spend_the_launch_address(launch, monkeypatch):
    path, port = urlsplit(launch.viewer.launch_url()).path, urlsplit(launch.url).port
    with monkeypatch.context() as patch:
        rows = (f"0: 0100007F:{theirs:04X} 0100007F:{port:04X} 01 0:0 0:0 0 54321 0" for theirs in range(1 << 16))
        table = "\n".join(rows)
        patch.setattr(access.Path, "read_text", lambda _: table)
        assert launch.request(path).status == 403
    assert launch.request(path).status == 303


@pytest.mark.parametrize(("host", "status"), [("127.0.0.1", 200), ("localhost:80", 200), ("other.example", 403)])
def test_on_port_80_the_host_has_no_port(host, status):
    headers, sent = [(b"host", host.encode()), (b"origin", f"http://{host}".encode())], []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/token/", "headers": headers}
    guard = access.Guard(Response(), 80, "token")
    with pytest.raises(StopIteration):  # Nothing here waits, so no event loop is needed.
        guard(scope, None, send).send(None)
    assert sent[0]["status"] == status


def test_no_request_reaches_a_file(launch, tmp_path):
    client, secret = launch.client(), tmp_path / "secret.rle"
    secret.write_text("3o!")
    for name in ("open", "open_text", "paste"):
        assert "error" in client.act(name, str(secret))
    for name, key in (("pick", "name"), ("stamp", "name"), ("resume", "document"), ("rule", "rule")):
        assert "error" in client.act(name, **{key: str(secret)})
    assert launch.request("..%2Fserver.py").status == launch.request("../server.py").status == 404
    assert launch.request("documents/..").status == launch.request("documents/../delete", {}).status == 400
    assert not client.pattern


def test_large_and_senseless_requests_are_refused(launch, monkeypatch):
    client = launch.client()
    monkeypatch.setattr(exchange, "LARGEST_UPLOAD", 1000)
    assert launch.request(f"{client.path}act/open/1", "o" * 2000 + "!").status == 413
    for path, body in [
        ("frame", {"level": 0, "window": [0, 0, 99999, 9]}),
        ("act/step/2", "[1"),
        ("act/none/3", {}),
        ("act/_float/4", {}),
        ("act/fill/5", {"box": [0, 0, 10**9, 10**9], "state": 1}),
        ("act/draw/6", {"cells": [[0, 0]], "state": 2}),
        ("act/switch/7", {"kind": "other"}),
        ("look", {"views": {"life": {"centre": ["<b>", "0"], "zoom": 0, "speed": 0}}}),
    ]:
        assert launch.request(client.path + path, body).status == 400
    assert launch.request("tabs/other/state", {}).status == 400


def test_a_cancel_catches_the_action_that_it_overtakes(launch):
    client = launch.client()
    launch.request(f"{client.path}cancel", {"serial": 2})
    client.act("pick", name="glider")
    assert client.act("step", by=1)["cancelled"]
    assert client.act("step", by=4)["state"]["time"] == "4"


def test_the_ant_has_no_undo_that_could_reach_the_pattern(launch):
    client = launch.client()
    client.act("draw", cells=[[0, 0]], state=1)
    client.act("switch", kind="ant")
    assert "error" in client.act("undo")
    assert client.pattern


def test_every_rule_of_the_picker_can_be_drawn_in_and_has_its_example(launch):
    client = launch.client()
    for choice in (choice for family in json.loads(launch.request("rules").body) for choice in family["rules"]):
        client.act("clear")
        assert client.act("rule", rule=choice["rule"], keeps_grid=True)["state"]["rule"] == choice["rule"]
        last = client.pattern.rule.states - 1
        client.act("draw", cells=[[0, 0], [1, 0]], state=last)
        client.act("transform", box=[0, 0, 2, 1], how="clockwise")
        assert oracle.states_of(client.pattern) == {(0, 0): last, (0, 1): last}
        text = launch.request(f"{client.path}copy", {"box": [-5, -5, 9, 9]}).body
        assert hl.parse(text) == client.pattern
        assert not choice["example"] or hl.load(choice["example"]).rule.transitions == client.pattern.rule.transitions


def test_a_cut_off_part_of_a_large_pattern_gets_no_name(launcher):
    line = hl.Pattern.from_cells((x, 0) for x in range(4000))
    client = launcher(line | hl.load("beehive").shift(50, 20)).client()
    asked = (client.launch.request(f"{client.path}object", {"cell": cell, "reach": 0}) for cell in ([51, 20], [900, 0]))
    beehive, nothing = (json.loads(answer.body) for answer in asked)
    assert (beehive["name"], nothing) == ("beehive", None)


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_cell_is_the_nearest(seed):
    draw = random.Random(seed)
    x, y, *numbers = (draw.randrange(-(9 ** (2 + 6 * seed)), 9 ** (2 + 6 * seed)) for _ in range(202))
    cells = list(zip(numbers[::2], numbers[1::2], strict=True))

    def distance(cell):
        return (cell[0] - x) ** 2 + (cell[1] - y) ** 2

    assert distance(nearest_cell(tree_of(hl.Pattern.from_cells(cells)), x, y, Budget())) == min(map(distance, cells))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_the_command_opens_an_empty_grid_and_keeps_the_run_when_it_ends(folder, ending):
    def post(path, **message):
        with build_opener(ProxyHandler({})).open(url + path, json.dumps(message).encode()) as answer:
            return json.load(answer)

    command = [sys.executable, "-m", "hashlife", "view", "--no-browser", "--rule", "HighLife"]
    environment = os.environ | {"HASHLIFE_STATE_DIR": str(folder.parent)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            url += f"tabs/{post('tabs')['key']}/"
            assert post("state")["facts"] == {"Population": "0"}
            post("act/draw/1", cells=[[0, 0], [1, 0], [2, 0]], state=1)
            post("act/step/2", by=7)
        finally:
            process.send_signal(ending)
    [stored] = Storage(folder).summaries()
    assert (stored["rule"], stored["generation"], stored["population"]) == ("B36/S23", "7", "3")


@pytest.mark.parametrize("value", ["", "many", "4"])
def test_a_setting_meant_for_other_web_servers_is_ignored(launcher, monkeypatch, value):
    monkeypatch.setenv("WEB_CONCURRENCY", value)
    assert launcher().request("").status == 200
