"""The viewer, in a real browser, and its server's guards."""

import json
import threading
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

import hashlife as hl
from hashlife.viewer import server

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
expect.set_options(timeout=60_000)


@pytest.fixture
def viewer():
    viewer = server.Viewer(hl.Pattern())
    thread = threading.Thread(target=viewer.serve)
    thread.start()
    yield viewer
    viewer.stop()
    thread.join()


@pytest.fixture(scope="module")
def browser(outside_program):
    path = outside_program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser, viewer):
    page, faults = browser.new_page(viewport={"width": 1000, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith((viewer.url, "blob:")) or faults.append(request.url))
    page.goto(viewer.url)
    expect(page.locator("#place")).to_contain_text("16:1")
    yield page
    page.close()
    assert not faults


def fact(page, index=0):
    return page.locator("#facts dd").nth(index)


def paste(page, text):
    script = """text => {
        const clipboardData = new DataTransfer();
        clipboardData.setData("text", text);
        document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}));
    }"""
    page.evaluate(script, text)


def enter(page, field, text):
    page.fill(field, text)
    page.press(field, "Enter")


def pixel_of(page, x, y):
    """At first, the middle of the cell (0, 0) is in the middle of the canvas."""
    box = page.locator("canvas").bounding_box()
    return box["width"] / 2 + 16 * x, box["height"] / 2 + 16 * y


def wait_for_cells(page, cells):
    places = [[*pixel_of(page, x, y), (x, y) in cells] for x in range(-1, 6) for y in range(-1, 6)]
    script = """places => new Promise(function look(resolve) {
        const pen = document.querySelector("canvas").getContext("2d");
        const isShown = places.every(([x, y, alive]) => (pen.getImageData(x, y, 1, 1).data[0] < 128) === alive);
        if (isShown || performance.now() > 60000) resolve(isShown); else setTimeout(look, 20, resolve);
    })"""
    assert page.evaluate(script, places)


def test_draw_a_glider_and_see_it_move(page):
    for cell in GLIDER:
        page.click("canvas", position=dict(zip("xy", pixel_of(page, *cell), strict=True)))
    expect(fact(page, 1)).to_have_text("5")
    wait_for_cells(page, GLIDER)
    for _ in range(4):
        page.click("#step")
    wait_for_cells(page, [(x + 1, y + 1) for x, y in GLIDER])
    page.click("#back")
    expect(fact(page)).to_have_text("3")
    page.click("#undo")
    wait_for_cells(page, GLIDER[:-1])


def test_load_the_acorn_and_read_its_lifespan(page):
    page.click("#browse")
    enter(page, "#search", "Acorn")
    page.click("#examine")
    expect(page.locator("#lifespan")).to_have_text("Lifespan 5206")
    enter(page, "#goto", "1e30")
    expect(fact(page)).to_have_text(f"{10**30:,}")
    with page.expect_download() as download:
        page.select_option("#save", "mc")
    assert hl.load(download.value.path()) == hl.load("acorn").advance(10**30)


def test_cells_far_beyond_floating_point_are_drawn_exactly(page, viewer):
    far = 2**80 + 1
    paste(page, f"#CXRLE Pos={far},{-far}\nx = 1, y = 1\no!")
    expect(fact(page, 1)).to_have_text("1")
    wait_for_cells(page, [(0, 0)])
    page.click("canvas", position=dict(zip("xy", pixel_of(page, 3, 1), strict=True)))
    expect(fact(page, 1)).to_have_text("2")
    assert set(viewer.session.automaton.pattern.cells()) == {(far, -far), (far + 3, 1 - far)}


def test_a_broken_paste_names_the_cause_and_loses_nothing(page):
    paste(page, "3o!")
    expect(fact(page, 1)).to_have_text("3")
    paste(page, "x = 3, y = 3\nbo$2bo")
    expect(page.locator("#error")).to_contain_text("cut short")
    expect(fact(page, 1)).to_have_text("3")


def test_a_long_step_can_be_cancelled(page):
    paste(page, hl.load("52513M", rule="B2/S").to_text())
    expect(fact(page, 1)).to_have_text("131")
    enter(page, "#goto", "2^40")
    page.click("#further")
    expect(page.locator("#place")).to_contain_text("8:1")
    page.click("#cancel")
    expect(page.locator("#busy")).to_be_hidden()
    page.click("#step")
    expect(fact(page)).to_have_text("1")


@pytest.mark.parametrize(
    ("kind", "time", "shown"), [("ant", "11000", "834"), ("worm", "1e6", "died"), ("polygon", "60", "242")]
)
def test_the_other_automata_advance(page, kind, time, shown):
    page.select_option("#kind", kind)
    expect(page.locator("body")).to_have_attribute("data-kind", kind)
    before = page.locator("canvas").screenshot()
    page.click("#play")
    expect(fact(page)).not_to_have_text("0")
    enter(page, "#goto", time)
    expect(fact(page, 1)).to_have_text(shown)
    assert page.locator("canvas").screenshot() != before


def test_a_comment_stays_text(page):
    trap = "<script>document.title='x'</script><img src=x>"
    paste(page, f"#N {trap}\n#C {trap}\n3o!")
    page.click("summary")
    expect(page.locator("#notes")).to_have_text(trap)
    expect(page.locator("#name")).to_have_text(trap)
    assert not page.locator("#panel script, #panel img").count()


def request(viewer, path, body=None, **headers):
    connection = HTTPConnection(urlsplit(viewer.url).netloc)
    connection.request("GET" if body is None else "POST", path, body, headers)
    with connection.getresponse() as response:
        answer = response.status, response.read()
    connection.close()
    return answer


def test_only_our_own_page_gets_in(viewer):
    home = urlsplit(viewer.url).path
    assert request(viewer, home)[0] == request(viewer, f"{home}act/state", "{}")[0] == 200
    for path in ("/", "/main.js", "/wrong/", f"{home[:-2]}/", "/%C3%A9/"):
        assert request(viewer, path)[0] == request(viewer, f"{path}act/clear", "{}")[0] == 403
    assert request(viewer, home, Host="other.example")[0] == 403
    assert request(viewer, f"{home}act/clear", "{}", Origin="http://other.example")[0] == 403


def test_no_request_reaches_a_file(viewer, tmp_path):
    home, secret = urlsplit(viewer.url).path, tmp_path / "secret.rle"
    secret.write_text("3o!")
    assert request(viewer, f"{home}act/open", str(secret))[0] == 400
    assert request(viewer, f"{home}act/pick", json.dumps({"name": str(secret)}))[0] == 400
    assert request(viewer, f"{home}..%2Fserver.py")[0] == request(viewer, f"{home}../server.py")[0] == 404
    assert not viewer.session.automaton.pattern


def test_large_and_senseless_requests_are_refused(viewer, monkeypatch):
    home = urlsplit(viewer.url).path
    monkeypatch.setattr(server, "LARGEST_UPLOAD", 1000)
    assert request(viewer, f"{home}act/open", "o" * 2000 + "!")[0] == 413
    for path, body in [("frame", '{"level": 0, "window": [0, 0, 99999, 9]}'), ("act/step", "[1"), ("act/none", "{}")]:
        assert request(viewer, home + path, body)[0] == 400
