"""Searching and exporting decisions, the charts' links to them, and issuing passes."""

from playwright.sync_api import expect
from support.analyses import analysis
from support.browsers import press, shows


def found(page):
    return page.locator("tbody .plate")


def exported(page):
    with page.expect_download() as download:
        press(page, "Export these to CSV")
    return download.value.path().read_text()


def test_a_search_and_its_export_follow_what_is_typed(console, gate):
    for plate in ("EARLY1", "WITHIN2", "LATE33"):
        gate.send(analysis(plate), 59)  # At 12:00:59, 12:01:58 and 12:02:57.
    page = console.as_guard("/decisions")
    for label in ("From", "Until"):
        page.get_by_label(label).fill("2027-03-10T12:01")
    rows = exported(page).splitlines()[1:]
    assert len(rows) == 1 and "WITHIN2" in rows[0]
    press(page, "Search")
    expect(found(page)).to_have_text(["WITHIN2"])

    for until, count in {"12:01": 2, "12:01:00": 1, "12:01Z": 1, "12:01:58Z": 2}.items():
        assert len(console.api.decisions(until=f"2027-03-10T{until}")["items"]) == count, until

    page.goto("/decisions?plate=LATE33&since=2027-03-10&camera=gate")
    expect(page.get_by_label("From")).to_have_value("2027-03-10T00:00")
    assert len(exported(page).splitlines()) == 2

    page.get_by_label("Plate, or part").fill("?!")
    press(page, "Export these to CSV")
    expect(page.get_by_label("Plate, or part")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Plate, or part")).to_have_value("?!")
    for query, words in {
        "since=2027-03-10T12:00&until=2027-03-09T12:00": "This is before the time in From.",
        "outcome=maybe": "allow",
        "cursor=x": "This link is not a search",
    }.items():
        assert page.goto(f"/decisions?{query}").status == 422
        expect(page.get_by_role("search").get_by_role("alert")).to_contain_text(words)


def test_a_charts_links_keep_its_period(console, gate):
    gate.send(analysis(permits=()))
    gate.send(analysis(permits=()), 2 * 24 * 3600)
    page = console.as_admin("/charts")
    for days, count in ((1, 1), (7, 2)):
        page.goto(f"/charts?days={days}")
        page.locator("tbody a").click()
        expect(found(page)).to_have_count(count)


def test_a_pass_that_could_let_nobody_in_is_refused_beside_its_field(console, gate):
    console.api.put("/v1/block-list/BO 55", json={}).raise_for_status()
    gate.register("EX11", blocked=True)
    page = console.as_guard("/passes")
    for plate, day, label, words in (
        ("b0-55", "", "Plate", "is blocked"),
        ("EX 11", "", "Plate", "is blocked"),
        ("OK22", "2027-03-09T10:00", "From", "would have ended already, on 09 Mar 2027"),
    ):
        page.locator("[name=plate]").fill(plate)
        page.locator("[name=valid_from]").fill(day)
        press(page, "Issue the pass")
        expect(page.locator("label", has_text=label)).to_contain_text(words)
    assert gate.entries_left == []
    page.locator("[name=valid_from]").fill("2027-03-10T08:00")
    press(page, "Issue the pass")
    shows(page, "The pass is issued.")
    expect(found(page)).to_have_text(["OK22"])
