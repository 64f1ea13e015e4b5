"""Exporting and erasing from the console, the API and the command line."""

import zipfile

from playwright.sync_api import expect
from support.analyses import EMPTY, analysis
from support.browsers import fits_a_phone, press, shows
from support.gatehouse import FULL
from support.servers import gatepost

from gatepost.application.blocks import block_plate


def drive(gate, plate):
    gate.send(EMPTY, after=600)
    return gate.send(analysis(plate))


def test_a_stranger_is_exported_and_erased_from_a_decision(console, gate):
    stranger, unread = drive(gate, "XY9876"), drive(gate, None)
    block_plate(gate.site, "ZZ999", "Came with <xy 9876>", "manager")
    page = console.as_admin(f"/decisions/{stranger.id}")
    page.get_by_role("link", name="all about this plate").click()
    shows(page, "Came with <xy 9876>")
    fits_a_phone(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export all").click()
    assert b"XY9876" in zipfile.ZipFile(download.value.path()).read("passages.csv")
    press(page, "Erase all about XY9876")
    expect(page.locator("#erased li")).to_have_text(["1 passage", "2 audit entries", "1 mention in a note"])
    assert [each["note"] for each in console.api.get("/v1/block-list").json()] == ["Came with <(erased)>"]
    page.goto("/privacy?plate=xy9876")
    shows(page, "Nothing is held")
    assert "9876" not in console.api.get("/v1/audit").text

    page.goto(f"/decisions/{unread.id}")
    page.get_by_role("link", name="Erase only this passage").click()
    press(page, "Erase this passage")
    expect(page.locator("#erased li")).to_have_text(["1 passage"])
    assert gate.decisions == []


def test_only_an_admin_may_and_a_doubtful_plate_is_not_guessed(console, gate):
    decision = drive(gate, "AB0123")
    guard = console.as_guard(f"/decisions/{decision.id}")
    expect(guard.get_by_role("link", name="erase")).to_have_count(0)
    assert {guard.request.get(path).status for path in ("/privacy", "/v1/plates/AB0123/export")} == {403}
    shows(console.as_admin("/privacy?plate=ABO123"), "Do you mean AB0123?")
    assert console.api.get("/v1/plates/XY9876/export").status_code == 404
    assert console.api.post("/v1/plates/ABO123/erase").status_code == 409
    assert console.api.delete("/v1/plates/AB0123").status_code == 204 and gate.decisions == []


def test_a_holder_is_exported_and_erased_by_command(gate, tmp_path):
    gate.register("AB0123", holder="Jörg Müller", **FULL)
    drive(gate, "AB0123")
    data, file = gate.site.settings.data, tmp_path / "all.zip"
    gatepost("export", "--holder", "JÖRG MÜLLER", "--output", file, data=data)
    assert "Jörg Müller" in zipfile.ZipFile(file).read("passages.csv").decode() and file.stat().st_mode & 0o077 == 0
    assert (
        "1 holder, 1 registration, 1 passage" in gatepost("erase", "--holder", "Jörg Müller", "--yes", data=data).stdout
    )
    assert gate.decisions == []
