"""A server with a folder of its own, and ways to use it: as a person in a browser does, and by plain requests.

`HASHLIFE_TEST_BROWSER=firefox` runs most of the browser's tests in Firefox. Firefox ESR 153 needs Playwright 1.58.
"""

import json
import os
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import hashlife as hl
from hashlife.viewer.server import Viewer
from oracle import states_of

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
HALF_CELL = "2 ** m.camera.zoom / 2"
PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


class Launch:
    def __init__(self, folder, pattern=None):
        self.viewer = Viewer(pattern or hl.Pattern(), folder)
        self.url, self.workspace = self.viewer.url, self.viewer.workspace
        self._thread = threading.Thread(target=self.viewer.serve)
        self._thread.start()

    def stop(self):
        self.viewer.stop()
        self._thread.join()

    def request(self, path, body=None, **headers):
        """A path that does not begin with a slash follows the token."""
        address = urlsplit(self.url)
        connection = HTTPConnection(address.netloc)
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            "GET" if body is None else "POST", path if path[:1] == "/" else address.path + path, body, headers
        )
        with connection.getresponse() as response:
            response.body = response.read()
        connection.close()
        return response

    def client(self, **message):
        return Client(self, json.loads(self.request("tabs", message).body))


class Client:
    """A tab without a browser."""

    def __init__(self, launch, opening):
        self.launch, self.opening, self.serial = launch, opening, 0
        self.path, self.tab = f"tabs/{opening['key']}/", launch.workspace.tabs[opening["key"]]

    def act(self, name, body=None, /, **message):
        self.serial += 1
        return json.loads(self.launch.request(f"{self.path}act/{name}/{self.serial}", body or message).body)

    @property
    def pattern(self):
        return self.tab.life.pattern


class User:
    """It passes on to its page what it does not define."""

    def __init__(self, page, launch):
        self.page, self.launch = page, launch

    def __getattr__(self, name):
        return getattr(self.page, name)

    def ready(self):
        expect(self.locator("body")).to_have_attribute("aria-busy", "false")
        return self

    def keys(self, *keys):
        for key in keys:
            self.keyboard.press(key)

    def enter(self, field, text):
        self.fill(field, text)
        self.press(field, "Enter")

    def sees(self, selector, text):
        expect(self.locator(selector)).to_contain_text(text)
        expect(self.locator(selector)).to_be_visible()

    def sees_facts(self, time, count=None):
        for index, value in enumerate((time, count)):
            if value is not None:
                expect(self.locator("#facts dd").nth(index)).to_have_text(
                    value if isinstance(value, str) else f"{value:,}"
                )

    def paste(self, text):
        script = """text => document.body.dispatchEvent(
            Object.assign(new Event("paste", {bubbles: true}), {clipboardData: {files: [], getData: () => text}}))"""
        self.evaluate(script, text)

    def load(self, text):
        """By pasting onto the empty grid."""
        self.paste(text)
        expect(self.locator("#undo")).to_have_attribute("aria-disabled", "false")
        self.settle()

    def module(self, name, expression):
        return self.evaluate(f"async () => {{ const m = await import('./{name}.js'); return {expression}; }}")

    def settle(self):
        """Until no action is waiting, not even one that follows from another."""
        self.evaluate("""async () => {
            const [{ whenIdle }, { cells }] = [await import("./session.js"), await import("./screen.js")];
            await (await import("./selection.js")).inTurn(() => null)();
            for (let queue; queue !== whenIdle(); await cells.refresh()) await (queue = whenIdle());
        }""")

    def pixel_of(self, x, y):
        """Of the middle of a cell, in the window."""
        corner = "document.getElementById('canvas').getBoundingClientRect()['xy'[axis]]"
        return self.module("camera", f"m.camera.pixelOf([{x}n, {y}n]).map((at, axis) => at + {corner} + {HALF_CELL})")

    def click_cells(self, cells):
        for cell in cells:
            self.mouse.click(*self.pixel_of(*cell))

    def drag(self, start, end):
        self.mouse.move(*self.pixel_of(*start))
        self.mouse.down()
        self.mouse.move(*self.pixel_of(*end), steps=3)
        self.mouse.up()

    def colour_of(self, x, y):
        (left, top), corner = self.pixel_of(x, y), self.locator("#canvas").bounding_box()
        script = "at => [...document.getElementById('canvas').getContext('2d').getImageData(...at, 1, 1).data]"
        return tuple(self.evaluate(script, [left - corner["x"], top - corner["y"]])[:3])

    def sees_cells(self, cells, around=(0, 0)):
        """On the canvas, in the light theme."""
        self.settle()
        script = """async ([left, top]) => {
            const [{ camera }, shown] = [await import("./camera.js"), []];
            const pen = document.getElementById("canvas").getContext("2d");
            for (let y = -6; y < 7; y++) for (let x = -6; x < 7; x++) {
                const corner = camera.pixelOf([BigInt(left) + BigInt(x), BigInt(top) + BigInt(y)]);
                const middle = corner.map((at) => at + 2 ** camera.zoom / 2);
                if (pen.getImageData(...middle, 1, 1).data[0] < 128) shown.push([x, y]);
            }
            return shown;
        }"""
        assert {(x + around[0], y + around[1]) for x, y in self.evaluate(script, list(map(str, around)))} == set(cells)

    @property
    def pattern(self):
        self.settle()
        name = self.evaluate("location.hash.slice(1)")
        return self.launch.workspace._holder(name).life.pattern

    @property
    def cells(self):
        return set(self.pattern.cells())

    @property
    def states(self):
        return states_of(self.pattern)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state" / "documents"


@pytest.fixture
def launcher(folder):
    launches = []
    yield lambda pattern=None: launches.append(Launch(folder, pattern)) or launches[-1]
    for launch in launches:
        launch.stop()


@pytest.fixture
def launch(launcher):
    return launcher()


@pytest.fixture(scope="module")
def browser(outside_program):
    with sync_playwright() as playwright:
        if os.environ.get("HASHLIFE_TEST_BROWSER") == "firefox":
            path = outside_program("firefox-esr", "firefox")
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=path)
        else:
            path = outside_program("chromium", "chromium-browser", "google-chrome")
            yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def visit(browser, launcher):
    """Open a tab. Without options, they are all in one window."""
    contexts, faults = [], []

    def visit(launch, url=None, **options):
        if options or not contexts:
            contexts.append(browser.new_context(**{"viewport": {"width": 1100, "height": 700}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error))
        own = (launch.url, url or launch.url, "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(url or launch.url)
        return User(page, launch).ready()

    yield visit
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def user(visit, launch):
    return visit(launch)
