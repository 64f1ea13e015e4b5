"""What all pages share: the menu, the tables and the fit on a phone."""

from playwright.sync_api import expect
from support.analyses import analysis
from support.browsers import PASSWORD, SMALL_PHONE, fits_a_phone, press, shows
from support.clients import assert_problem

UNNAMED_CONTROLS = """() => [...document.querySelectorAll("input:not([type=hidden], [hidden]), select, textarea")]
    .filter((each) => !each.labels.length && !each.ariaLabel).map((each) => each.outerHTML)"""
SCROLLED_SIDEWAYS = """() => [...document.querySelectorAll(".scroll")]
    .filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.innerText)"""


def test_every_page_names_its_controls_and_fits_a_phone(console, gate):
    gate.register("CD4567", holder="Wolfeschlegelsteinhausenbergerdorff-Featherstonehaugh")
    gate.send(analysis("CD4567"))
    held = gate.send(analysis(permits=()), 300)
    page = console.as_admin()
    paths = page.locator("#menu > a:not(.brand)").evaluate_all("(links) => links.map((link) => link.pathname)")
    assert len(paths) > 12
    for path in [*paths, "/import", "/registration", "/cameras/gate", f"/decisions/{held.id}"]:
        assert page.goto(path).ok, path
        fits_a_phone(page)
        assert page.evaluate(UNNAMED_CONTROLS) == page.evaluate(SCROLLED_SIDEWAYS) == [], path


def test_a_mistyped_address_gets_a_page_in_a_browser_and_a_problem_elsewhere(console):
    page = console.signed_out()
    assert page.goto("/reveiw").status == 404
    shows(page, "There is no such page.")
    assert_problem(console.api.get("/reveiw"), 404)
    assert_problem(console.api.get("/v1/reveiw", headers={"Accept": "text/html"}), 404)


def test_a_phone_keeps_the_menu_behind_a_button(console):
    console.as_admin()
    page = console.signed_out(SMALL_PHONE)
    page.goto("/")
    page.get_by_label("Name").fill("manager")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Live")).to_be_visible()
    assert page.get_by_role("main").bounding_box()["y"] < SMALL_PHONE["height"] / 10
    press(page, "Menu")
    page.get_by_role("link", name="Registrations").click()
    expect(page.get_by_role("row", name="AB0123").locator("[data-label=Vehicle]")).to_have_text("Audi A4")
    press(page, "Menu")
    press(page, "Sign out")
    page.wait_for_url("/sign-in")
