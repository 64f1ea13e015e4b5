"""Two guards answer reviews side by side, and each answer reaches the vehicle that its guard was looking at."""

import pytest
from playwright.sync_api import expect
from support.analyses import analysis
from support.browsers import PHONE, SMALL_PHONE, press, shows
from support.gatehouse import FULL

from gatepost.application.blocks import block_plate
from gatepost.domain.access import Role
from gatepost.domain.rules.site import Camera, Gate


@pytest.fixture
def hold(gate, device):
    """Brings a registered car without its permit to a lane of its own, so that all of them wait at once."""
    gate.set(Gate, "gate", barrier={"kind": "http", "url": device.url})

    def arrive(plate):
        gate.register(plate, **FULL)
        gate.set(Camera, plate, gate="gate", lane_name=plate)
        return gate.send(analysis(plate, permits=()), camera=plate)

    return arrive


def on_show(page):
    return page.get_by_role("region", name="The vehicle on show")


def button(page, name):
    return page.get_by_role("button", name=name)


def answers(gate):
    return {each.shown_plate: each.answer and (each.answer.by, each.answer.outcome) for each in gate.decisions}


def reloads_of(page):
    loads = []
    page.on("load", loads.append)
    return loads


def test_a_note_is_typed_on_while_a_colleague_answers_and_another_car_is_held(console, gate, hold):
    north, south = console.as_guard("/review"), console.as_guard("/review", "south-desk")
    reloads = reloads_of(north)
    hold("FIRST1")
    expect(button(north, "Allow")).to_be_enabled()
    north.keyboard.type("nHe s")
    button(south, "Deny").click()
    expect(on_show(north)).to_contain_text("Denied by south-desk")
    hold("NEXT22")
    shows(north, "Next: 1 waiting")
    north.keyboard.type("ays we had a word", delay=80)

    expect(north.get_by_label("Note")).to_have_value("He says we had a word")
    expect(on_show(north)).to_contain_text("FIRST1")
    assert (answers(gate), gate.pulses, reloads) == ({"FIRST1": ("south-desk", "deny"), "NEXT22": None}, 0, [])


def test_a_correction_keeps_the_car_and_the_note(console, gate, hold):
    gate.register("RIGHT1", holder="Flat 2", **FULL)
    first = hold("FIRST1")
    north, south = console.as_guard("/review"), console.as_guard("/review", "south-desk")
    reloads = reloads_of(north)
    north.get_by_label("Note").fill("Muddy plate")
    hold("NEXT22")
    shows(north, "NEXT22")
    north.get_by_label("Correct the plate").fill("right1")
    north.keyboard.press("Enter")
    for page in (north, south):
        expect(on_show(page)).to_contain_text("Flat 2")
    expect(button(north, "Allow")).to_be_enabled()
    north.keyboard.press("a")

    expect(on_show(south)).to_contain_text("Allowed by north-desk")
    assert console.api.get(f"/v1/decisions/{first.id}").json()["answer"]["note"] == "Muddy plate"
    assert (answers(gate)["NEXT22"], gate.pulses, reloads) == (None, 1, [])


@pytest.mark.parametrize(("tapped", "result"), [("Allow", "The barrier opened."), ("Deny", "The barrier stays shut.")])
def test_a_second_tap_lands_on_nothing_and_the_result_stays_until_the_guard_moves_on(
    console, gate, hold, device, tapped, result
):
    hold("NEXT22")
    hold("FIRST1")
    north, south = console.as_guard("/review", size=SMALL_PHONE), console.as_guard("/review", "south-desk")
    reloads, places = reloads_of(north), [button(north, name).bounding_box() for name in ("Allow", "Deny")]
    button(north, tapped).click()
    shows(north, "by north-desk")
    gate.deliver()
    for page in (north, south):
        shows(page, result)
    north.wait_for_timeout(1100)
    for place in places:
        for down in (1, place["height"] - 1):
            north.mouse.click(place["x"] + place["width"] / 2, place["y"] + down)
    north.keyboard.press("a")
    expect(on_show(north)).to_contain_text("FIRST1")

    north.get_by_role("link", name="Next: 1 waiting").dblclick()
    expect(on_show(north)).to_contain_text("NEXT22")
    expect(button(north, "Allow")).to_be_enabled()
    expect(on_show(south)).to_contain_text("FIRST1")
    assert answers(gate) == {"FIRST1": ("north-desk", tapped.lower()), "NEXT22": None}
    assert (len(device.requests), gate.pulses, reloads) == (tapped == "Allow", 0, [])


def test_a_late_or_lost_reply_brings_no_other_car(console, gate, hold):
    hold("NEXT22")
    first = hold("FIRST1")
    page, late = console.as_guard("/review"), []
    page.context.set_offline(True)
    page.get_by_role("row", name="NEXT22").get_by_role("link").click()
    button(page, "Allow").click()
    shows(page, "Check whether this was done")
    page.context.set_offline(False)
    expect(on_show(page)).to_contain_text("FIRST1")

    with page.expect_request(f"**/review?show={first.id}"):
        page.route(f"**/review?show={first.id}", lambda route: late.append(route))
        gate.answer(first, "deny")
    page.get_by_role("row", name="NEXT22").get_by_role("link").click()
    expect(on_show(page)).to_contain_text("NEXT22")
    page.get_by_label("Note").fill("For the second car")
    with page.expect_request(page.url):
        gate.correct(first, "FIRST2")
        late[0].continue_()
    expect(page.get_by_label("Note")).to_have_value("For the second car")
    assert gate.pulses == 0


def test_a_dead_relay_is_never_green_and_the_guard_can_try_again(console, gate, hold, device):
    hold("FIRST1")
    device.reply = lambda _: (500, {}, b"")
    page = console.as_guard("/review")
    button(page, "Allow").click()
    shows(page, "The barrier is being opened.")
    gate.deliver()
    shows(page, "The barrier did not open.")
    other = console.as_user("office", Role.VIEWER)
    for path in ("/", "/decisions", "/review"):
        other.goto(path)
        shows(other, "Did not open")
        expect(other.locator("main .allow, main form[data-call*=decisions] button:visible")).to_have_count(0)

    device.reply = lambda _: (200, {}, b"")
    press(page, "Open the barrier")
    shows(page, "The barrier is being opened.")
    gate.deliver()
    shows(page, "The barrier opened.")


def test_an_alert_that_appears_under_a_guards_hand_refuses_one_answer(console, gate, hold):
    hold("FIRST1")
    page = console.as_guard("/review")
    block_plate(gate.site, "FIRST1", "", "a test")
    gate.send(analysis("FIRST1", permits=()), camera="FIRST1")
    shows(page, "Alert: The registration is blocked")
    button(page, "Allow").click()
    shows(page, "Nothing was done. This decision has changed")
    assert gate.pulses == 0
    button(page, "Deny").click()
    shows(page, "Denied by north-desk")

    gate.wait(600)
    page.reload()
    press(page, "Allow after all")
    shows(page, "The barrier stayed shut.")
    page.get_by_label("I can see that this vehicle is still at the barrier").check()
    press(page, "Open the barrier")
    shows(page, "The barrier is being opened.")
    assert gate.pulses == 1


def test_the_reason_and_both_answers_are_in_view_on_a_phone(console, gate):
    held = gate.send(analysis(permits=("other",), appearance=None))
    gate.wait(600)
    page = console.as_guard()
    for size in (SMALL_PHONE, PHONE):
        for path in ("/review", f"/decisions/{held.id}"):
            page.set_viewport_size(size)
            page.goto(path)
            for each in (page.locator(".why"), button(page, "Allow"), button(page, "Deny")):
                expect(each).to_be_in_viewport(ratio=1)
            why = page.locator(".why").bounding_box()
            assert why["y"] + why["height"] < page.locator("#answer").bounding_box()["y"]


def test_an_exit_does_not_replace_a_held_car_on_live(console, gate):
    gate.set(Camera, "out", gate="gate", direction="exit")
    gate.set(Gate, "unused")
    held = gate.send(analysis(permits=()))
    page = console.as_guard()
    expect(page.get_by_role("region", name="unused")).to_have_count(0)
    card = page.get_by_role("region", name="gate")
    gate.send(analysis("GONE33"), 600, camera="out")
    expect(page.get_by_role("row", name="GONE33")).to_be_visible()
    expect(card.get_by_role("link", name="Review")).to_have_attribute("href", f"/review?show={held.id}")
    gate.send(analysis("BEHIND4"), 5)
    gate.send(analysis("GONE55"), 5, camera="out")
    expect(page.get_by_role("row", name="GONE55")).to_be_visible()
    expect(card).to_contain_text("BEHIND4")
