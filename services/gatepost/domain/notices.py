"""Notifications in words: what people are told of an alarm or a vehicle. They are plain text."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from gatepost.domain.alarms import Alarm
from gatepost.domain.decision import Decision
from gatepost.domain.reasons import IN_WORDS

MAX_LISTED = 5
"""How many pieces of news one notification spells out. Chosen by judgement."""


class Link(str):
    """A line that is the address of one of the console's pages."""


@dataclass(frozen=True)
class Notice:
    """A notification, or one piece of news in it."""

    title: str
    """It holds no plate, since a title shows on a locked screen and in a mail server's log."""
    lines: tuple[str, ...]
    picture: bytes | None = None


@dataclass(frozen=True)
class Wording:
    """Words notices for one site."""

    zone: ZoneInfo
    console_address: str | None

    def _time(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.zone):%H:%M on %d %b}"

    def _notice(self, title: str, body: str, page: str) -> Notice:
        links = [Link(self.console_address.rstrip("/") + page)] if self.console_address else []
        return Notice(" ".join(title.split()), (body, *links))

    def raised(self, alarm: Alarm) -> Notice:
        return self._notice(f"Alarm: {alarm.title}", f"{alarm.detail} Raised at {self._time(alarm.raised)}.", "/alarms")

    def cleared(self, alarm: Alarm, when: datetime) -> Notice:
        body = f"It was raised at {self._time(alarm.raised)} and cleared at {self._time(alarm.cleared or when)}."
        return self._notice(f"Cleared: {alarm.title}", body, "/alarms")

    def _vehicle(self, decision: Decision) -> str:
        plate = decision.shown_plate or (decision.plate.text if decision.plate else "A vehicle")
        return f"{plate} came at {self._time(decision.time)}."

    def alert(self, decision: Decision) -> Notice:
        body = " ".join([self._vehicle(decision), *(IN_WORDS[each] for each in decision.alerts)])
        return self._notice(f"Alert at {decision.gate}", body, f"/decisions/{decision.id}")

    def review(self, decision: Decision) -> Notice:
        body = f"{self._vehicle(decision)} {decision.in_words}"
        return self._notice(f"A vehicle is waiting at {decision.gate}", body, f"/review?show={decision.id}")

    def test(self) -> Notice:
        return self._notice("A test from Gatepost", "This channel works.", "/alarms")


def together(notices: Sequence[Notice]) -> Notice:
    """One notification for all of this news. It has a picture only where there is no doubt whose it is."""
    if len(notices) == 1:
        return notices[0]
    lines = [line for each in notices[:MAX_LISTED] for line in ("", each.title, *each.lines)]
    if len(notices) > MAX_LISTED:
        lines += ["", f"And {len(notices) - MAX_LISTED} more, which the console lists."]
    return Notice(f"{notices[0].title}, and {len(notices) - 1} more", tuple(lines[1:]))
