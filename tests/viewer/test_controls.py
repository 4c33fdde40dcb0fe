"""In a browser: controls do what they say, and the page fits its window."""

import pytest
from playwright.sync_api import expect

import hashlife as hl
import oracle

GLIDER = "bo$2bo$3o!"


def test_space_plays_after_a_click_on_a_button(user):
    user.click("#random")
    soup = user.cells
    user.keys("Space")
    user.sees("#play", "Pause")
    user.sees("#chart", "Generations 0 to ")
    user.keys("Space")
    user.sees("#play", "Play")
    assert user.cells == oracle.run_array(soup, user.pattern.generation)


def test_escape_ends_queued_steps_but_no_edit(user):
    user.load(hl.load("52513M", rule="B2/S").to_text())
    user.fill("#speed", "40")
    user.focus("#canvas")
    user.keys("n", "n", "n", "n")
    user.sees("#busy", "Working")
    user.click_cells([(-2, -2)])
    user.keys("Escape")
    user.sees_facts(0, 132)
    user.settle()
    expect(user.locator("#busy")).to_be_hidden()


def test_go_to_waits_for_enter_and_keeps_a_refused_entry(user):
    user.load(GLIDER)
    user.fill("#goto", "100")
    user.click("#step")
    assert user.pattern.generation == 1
    user.enter("#goto", "1e")
    user.sees("#error", "is not a count")
    expect(user.locator("#goto")).to_have_value("1e")
    expect(user.locator("#goto")).to_be_focused()


def test_an_error_outlasts_the_frames_of_a_run_and_loses_nothing(user):
    user.load("3o!")
    user.keys("Space")
    user.paste("x = 3, y = 3\nbo$2bo")
    user.sees("#error", "cut short")
    time = int(user.inner_text("#facts dd"))
    user.wait_for_function("time => parseInt(document.querySelector('#facts dd').textContent) > time + 3", arg=time)
    user.sees("#error", "cut short")
    user.sees_facts(None, 3)


def test_nothing_runs_under_a_mistyped_rule(user):
    user.load(GLIDER)
    user.enter("#rule", "B36/S2x")
    user.sees("#error", "B36/S2x")
    for control in ("#examine", "#step", "#play"):
        user.click(control)
        assert user.pattern.generation == 0
        user.sees("#error", "B36/S2x")
    expect(user.locator("#found")).to_be_hidden()
    user.fill("#rule", "B/S")
    user.click("#examine")
    user.sees("#final", "Final population 0")


def test_a_paste_without_a_header_keeps_the_rule(user):
    user.enter("#rule", "B36/S23")
    user.settle()
    user.paste(GLIDER)
    user.sees_facts(0, 5)
    assert str(user.pattern.rule) == "B36/S23"


def test_a_click_from_afar_gives_a_hint(user):
    user.keys(*"-----")
    user.click("#canvas")
    user.sees("#notice", "Zoom in")
    assert not user.cells


def test_analyse_gives_the_final_population_and_leads_to_the_objects(visit, launcher):
    user = visit(launcher(hl.load("r-pentomino")))
    user.click("#examine")
    user.sees("#lifespan", "Lifespan 1,103")
    user.sees("#final", "Final population 116")
    user.click("#census >> text=loaf")
    user.sees("#notice", "loaf: 1 of 1")
    user.sees_facts(1103)
    x, y = map(int, user.module("camera", "m.camera.blockAt(m.camera.middle).map(String)"))
    ash = oracle.run(hl.load("r-pentomino").cells(), 1103)
    loaf = {cell for cell in ash if max(abs(cell[0] - x), abs(cell[1] - y)) <= 2}
    assert (len(loaf), oracle.step(loaf)) == (7, loaf)
    user.mouse.move(*user.pixel_of(*min(loaf)))
    user.sees("#object", "loaf: still life")


def test_the_ant_goes_to_any_step_and_shows_its_highway(user):
    user.select_option("#kind", "ant")
    user.enter("#goto", "1e18")
    run = hl.ant(steps=10**18)
    user.sees_facts(10**18, run.cells)
    user.sees("#facts", "Highway from9,977Period104")
    user.keys("z")
    user.sees("#scale", "8:1")
    user.settle()
    assert user.colour_of(*run.position) == (255, 70, 70)


@pytest.mark.parametrize(
    ("kind", "time", "shown"), [("ant", "11000", "834"), ("worm", "1e6", "died"), ("polygon", "60", "242")]
)
def test_the_other_automata_advance(user, kind, time, shown):
    user.select_option("#kind", kind)
    expect(user.locator("body")).to_have_attribute("data-kind", kind)
    user.settle()
    before = user.locator("#canvas").screenshot()
    user.click("#play")
    expect(user.locator("#facts dd").first).not_to_have_text("0")
    user.enter("#goto", time)
    user.sees_facts(None, shown)
    user.settle()
    assert user.locator("#canvas").screenshot() != before


def test_far_places_are_exact_and_a_few_actions_away(visit, launcher):
    user = visit(launcher(gun := hl.load("gosper-glider-gun")))
    user.enter("#goto", "2^100")
    user.sees_facts("2¹⁰⁰")
    # The first glider of the stream, taken from a short run with the same phase.
    time = 100 + (2**100 - 100) % 4
    cells, away = oracle.run(gun.cells(), time), (2**100 - time) // 4
    head = oracle.moved(sorted(cells, key=sum)[-5:], away, away)
    user.keys("j")
    user.click("#to-furthest")
    user.settle()
    assert {cell for cell in head if user.colour_of(*cell)[0] < 128} == head
    user.keys("0")
    user.sees("#place", "x 0  y 0")
    user.keys("f")
    user.settle()
    user.keys("f")
    user.sees("#scale", "1:2⁸")
    user.settle()
    user.mouse.dblclick(*(part + 20 for part in user.pixel_of(*max(head))))
    user.sees("#scale", "8:1")
    user.settle()
    assert all(user.colour_of(*cell)[0] < 128 for cell in head)
    user.keys("j")
    user.fill("#x", "2^80")
    user.enter("#y", "-1e30")
    user.settle()
    user.click_cells([far := (2**80 + 1, -(10**30))])
    user.sees_cells([far], around=far)
    assert far in user.pattern


def test_a_comment_stays_text(user):
    trap = "<script>document.title='x'</script><img src=x>"
    user.load(f"#N {trap}\n#C {trap}\n3o!")
    user.click("#about summary")
    expect(user.locator("#notes")).to_have_text(trap)
    expect(user.locator("#name")).to_have_value(trap)
    user.click("#earlier")
    user.sees("#documents b", trap)
    assert not user.locator("body script, img[src=x]").count()


def test_the_launch_address_leads_to_the_page(visit, launch):
    assert visit(launch, launch.viewer.launch_url()).url.startswith(launch.url)


def test_the_keyboard_reaches_the_buttons_and_the_help(user):
    user.keys("?")
    user.sees("#sheet", "Turn clockwise")
    user.keys("Escape", "Tab")
    expect(user.locator("#further")).to_be_focused()
    expect(user.locator("#further")).to_have_css("outline-style", "solid")
    user.keys("Space")
    user.sees("#scale", "8:1")


@pytest.mark.parametrize(("width", "height"), [(320, 568), (568, 320)])
def test_a_small_window_hides_neither_the_pattern_nor_a_control(visit, launcher, width, height):
    user = visit(launcher(gun := hl.load("gosper-glider-gun")), viewport={"width": width, "height": height})
    box = gun.bounds
    for switch in (None, "#panel-switch", "#menu-switch"):
        if switch:
            user.click(switch)
        user.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        for corner in ((box.x, box.y), (box.right, box.bottom)):
            assert user.evaluate("at => document.elementFromPoint(...at).id", user.pixel_of(*corner)) == "canvas"
        for control in user.locator(":is(header, footer, #status) :is(button, input, select):visible").all():
            expect(control).to_be_in_viewport(ratio=1)
