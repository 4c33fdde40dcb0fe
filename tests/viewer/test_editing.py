"""In a browser: each editing action."""

from playwright.sync_api import expect

import hashlife as hl
import oracle

HOOK = {(0, 0), (0, 1), (0, 2), (1, 2)}


def select_the_hook(user):
    user.click_cells([*HOOK, (-6, -6)])
    user.click("#select")
    user.drag((0, 0), (1, 2))
    user.sees("#size", "2 \N{MULTIPLICATION SIGN} 3")


def test_cut_and_paste_go_by_way_of_rle_with_a_preview(visit, launch):
    user = visit(launch, permissions=["clipboard-read", "clipboard-write"])
    select_the_hook(user)
    user.keys("Control+x")
    user.sees_facts(0, 1)
    assert user.evaluate("navigator.clipboard.readText()") == "x = 2, y = 3, rule = B3/S23\no$o$2o!\n"
    user.keys("Control+v")
    user.sees("#put", "Place")
    user.mouse.move(*user.pixel_of(4, 4))
    user.module("screen", "m.floatingCells.refresh()")
    user.sees_cells({*oracle.moved(HOOK, 3, 3), (-6, -6)})
    assert user.cells == {(-6, -6)}
    user.click_cells([(4, 4)])
    assert user.cells == {*oracle.moved(HOOK, 3, 3), (-6, -6)}
    user.click("#copy")
    user.sees("#notice", "Copied")
    user.click("#paste")
    user.sees("#put", "Place")
    user.keys("Escape")
    user.sees_cells({*oracle.moved(HOOK, 3, 3), (-6, -6)})


def test_move_turn_flip_fill_and_erase(user):
    select_the_hook(user)
    user.drag((0, 1), (3, 2))
    assert user.cells == {*oracle.moved(HOOK, 3, 1), (-6, -6)}
    for control, cells in [
        ("#flip-x", {(4, 1), (4, 2), (4, 3), (3, 3)}),
        ("#flip-y", {(4, 1), (4, 2), (4, 3), (3, 1)}),
        ("#turn", {(3, 2), (4, 2), (5, 2), (5, 1)}),
        ("#erase", set()),
    ]:
        user.click(control)
        assert user.cells == {*cells, (-6, -6)}
    user.drag((-4, -4), (5, 5))
    user.click("#random")
    soup = user.cells - {(-6, -6)}
    assert 5 < len(soup) < 80
    assert all(-4 <= part <= 5 for cell in soup for part in cell)
    assert (-6, -6) in user.cells


def test_everything_by_keyboard(user):
    user.keys("Enter", "Enter", "ArrowDown", "Enter", "ArrowDown", "Enter", "ArrowRight", "Enter")
    assert user.cells == HOOK
    user.keys("Shift+ArrowLeft", "Shift+ArrowUp", "Shift+ArrowUp", "m")
    user.sees("#put", "Place")
    user.keys("x")
    user.settle()
    user.keys("Shift+ArrowRight", "ArrowUp", "Enter")
    assert user.cells == {(11, -1), (11, 0), (11, 1), (10, 1)}
    user.keys("t", "t", "t", "Shift+T", "t", "t")
    user.settle()
    assert user.cells == {(11, -1), (11, 0), (11, 1), (10, 1)}
    user.keys("Escape", "Control+a")
    user.sees("#erase", "Erase")
    user.keys("Delete")
    assert not user.cells


def test_stamp_from_the_catalog_and_find_the_copies(user):
    user.click_cells([(-6, -6)])
    for cell, keys in (((-3, 3), []), ((5, -3), ["t"])):
        user.click("#stamp")
        user.enter("#search", "glider")
        user.sees("#put", "Place")
        user.keys(*keys)
        user.settle()
        user.click_cells([cell])
        expect(user.locator("#put")).to_be_hidden()
    glider = set(hl.load("glider").cells())
    turned = {(2 - y, x) for x, y in glider}
    assert user.cells == {(-6, -6), *oracle.moved(glider, -4, 2), *oracle.moved(turned, 4, -4)}
    user.click("#copies")
    user.sees("#notice", "2 copies")
    assert sorted(user.module("screen", "m.marks.highlights.map(String)")) == ["-4,2,3,3", "4,-4,3,3"]


def test_a_paste_in_another_rule_says_so_and_can_be_opened(user):
    user.click_cells([(0, 0)])
    user.paste("x = 3, y = 1, rule = B36/S23\n3o!")
    user.sees("#notice", "is for B36/S23")
    user.click("#open-floating")
    assert user.pattern == hl.parse("3o!", rule="HighLife")
    user.paste(hl.load("wireworld-clock").to_text())
    user.sees("#notice", "opened by itself")
    assert user.pattern == hl.load("wireworld-clock")


def test_files_are_opened_and_dropped(user, tmp_path):
    hl.load("acorn").save(path := tmp_path / "acorn.mc.gz")
    user.set_input_files("#file", path)
    user.sees_facts(0, 7)
    user.evaluate("""() => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["3o!"], "blinker.rle"));
        dispatchEvent(new DragEvent("drop", {dataTransfer}));
    }""")
    user.sees_facts(0, 3)


def test_states_are_picked_and_drawn_in_the_rules_colours(user):
    user.click("#choose")
    user.click("#families button:text-is('WireWorld')")
    user.select_option("#state", "3")
    user.drag((0, 0), (4, 0))
    user.keys(",")
    user.click_cells([(0, 0)])
    user.keys(",")
    user.click_cells([(1, 0), (4, 0), (4, 0)])
    assert user.states == {(0, 0): 2, (1, 0): 1, (2, 0): 3, (3, 0): 3}
    assert [user.colour_of(x, 0) for x in range(3)] == [(250, 250, 250), (70, 150, 255), (235, 135, 40)]
    expect(user.locator("#history")).to_be_hidden()
    user.click("#choose")
    user.click("#families button:has-text('HighLife')")
    user.sees("#rules .error", "has state 3")
    user.get_by_label("Example of Langtons-Loops").click()
    assert user.pattern == hl.load("langtons-loop")


def test_the_history_switch(user):
    user.load("3o!")
    user.click("#history")
    user.keys("n")
    assert user.states == {(0, 0): 2, (2, 0): 2, (1, -1): 1, (1, 0): 1, (1, 1): 1}
    user.select_option("#state", "4")
    user.click_cells([(0, 0), (1, 0)])
    assert user.states == {(0, 0): 4, (2, 0): 2, (1, -1): 1, (1, 0): 4, (1, 1): 1}
    user.click("#history")
    assert user.states == {(1, -1): 1, (1, 1): 1}
    expect(user.locator("#rule")).to_have_value("B3/S23")


def test_the_grid_picker_centres_the_pattern(user):
    user.load("#CXRLE Pos=500,500\nx = 3, y = 1\n3o!")
    user.click("#choose")
    user.select_option("#grid-kind", "T")
    user.fill("#grid-height", "8")
    user.enter("#grid-width", "2")
    user.sees("#rules .error", "does not fit")
    user.enter("#grid-width", "10")
    expect(user.locator("#rule")).to_have_value("B3/S23:T10,8")
    user.sees_cells({(-1, 0), (0, 0), (1, 0)})
    user.paste("5o!")
    user.sees("#put", "Place")
    user.click_cells([(4, 2)])
    user.sees("#error", "outside the grid")
    user.click_cells([(2, 2)])
    assert len(user.cells) == 8
