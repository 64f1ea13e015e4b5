import json

from playwright.sync_api import expect
from support.alarms import pulse
from support.browsers import PHONE, fits_a_phone, press, shows

from gatepost.application.site_settings import get_setting
from gatepost.domain.access import Role
from gatepost.domain.rules.site import Channel

DEAD_RELAY = "The barrier at gate does not open"
# Counts the tones of an alarm.
LISTEN = """
  window.tones = 0;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function (...when) {
    window.tones += this.frequency.value === 988;
    start.apply(this, when);
  };
"""


def listening(page, path):
    page.add_init_script(LISTEN)
    page.clock.install()
    page.goto(path)
    page.locator("h1").click()
    return page


def sounds(page):
    before = page.evaluate("tones")
    page.clock.run_for(4100)
    return page.evaluate("tones") > before


def test_an_alarm_shows_and_sounds_on_every_page_until_it_is_acknowledged_and_clears(console, gate, device):
    guard, viewer = listening(console.as_guard(size=PHONE), "/passes"), console.as_user("audit", Role.VIEWER)
    banner = guard.locator("#alarm-banner")
    guard.get_by_label("Plate").first.fill("half typed")
    assert not banner.is_visible() and not sounds(guard)
    pulse(gate, device, 500)
    expect(banner).to_contain_text(DEAD_RELAY)
    assert sounds(guard) and guard.get_by_label("Plate").first.input_value() == "half typed"
    assert sounds(listening(viewer, "/on-site"))
    press(viewer, "Mute here")
    assert not sounds(viewer) and sounds(guard)
    press(guard, "Acknowledge")
    expect(banner.get_by_role("button")).to_have_count(0)
    assert not sounds(guard)
    banner.get_by_role("link").click()
    shows(guard, "Acknowledged by north-desk")
    fits_a_phone(guard)
    device.reply = lambda _: (200, {}, b"")
    press(guard, "Open once")
    shows(guard, "The barrier at gate took the pulse.")
    guard.clock.run_for(5100)
    expect(banner).to_be_hidden()
    expect(guard.locator("#history")).to_contain_text(DEAD_RELAY)


def test_live_does_not_say_held_open_while_the_pulses_fail(console, gate, device):
    pulse(gate, device, 500)
    console.api.put("/v1/holds/gate").raise_for_status()
    gate.deliver()
    page = console.as_guard()
    card = page.get_by_role("region", name="gate", exact=True)
    expect(card).to_contain_text("The emergency switch does not work")
    assert "Held open" not in card.inner_text() and "Allowed" not in page.inner_text("main")
    device.reply = lambda _: (200, {}, b"")
    gate.wait(3)
    gate.deliver()
    page.reload()
    shows(page, "Held open by the emergency switch")


def test_a_manager_adds_tests_and_changes_a_channel_and_never_sees_its_url_again(console, gate, device):
    page, url = console.as_admin("/channels"), f"{device.url.replace('http', 'ntfy')}/hunter2"
    new = page.locator("#new-channel")
    new.get_by_label("Name").fill("Duty phone")
    for typed in ("syslog://", url):
        new.get_by_label("Its URL").fill(typed)
        press(page, "Add")
        shows(page, "Added." if typed == url else "This is no URL for mail")
    card = page.get_by_role("region", name="Duty phone")
    card.get_by_label("Attach the vehicle's picture").check()
    press(page, "Save")
    shows(page, "Saved.")
    assert get_setting(gate.site, Channel, "Duty phone") == Channel(url=url, picture=True)
    press(page, "Send a test")
    shows(page, "The service took it.")
    assert json.loads(device.requests[0].body)["title"] == "A test from Gatepost"
    assert new.get_by_label("Its URL").input_value() == ""
    seen = [page.content(), *(console.api.get(path).text for path in ("/v1/channels", "/v1/audit", "/audit"))]
    assert "hunter2" not in "".join(seen)
