"""The report on how well each gate decides."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from gatepost.domain.frozen import Frozen
from gatepost.domain.going_live.figures import REGISTERED_GOAL, Checked, Figures, Waiting
from gatepost.domain.going_live.marks import Judgement, Marking
from gatepost.domain.going_live.shares import Share, percent
from gatepost.domain.reasons import Reason

DEFAULT_DAYS = 14
"""The period that is reported on and sampled. Chosen by judgement: it holds each weekday twice."""
MAX_DAYS = 90
"""The longest period that is reported on. Chosen by judgement."""


def in_days(days: int) -> str:
    return "24 hours" if days == 1 else f"{days} days"


class Period(NamedTuple):
    """The time that a report covers."""

    since: datetime
    dusks_and_dawns: list[datetime]


class Regular(Frozen):
    """A vehicle that is stopped again and again at one gate."""

    plate: str
    holder: str | None
    passages: int
    stops: int
    stops_by_night: int
    reason: Reason
    """The commonest reason for its stops."""
    cause: str
    remedy: str
    page: str
    """The path of the console's page on which to follow the remedy."""
    decision: UUID
    """The latest passage that was stopped for that reason."""


class Line(NamedTuple):
    """One line of a report in words. Each of its two cells has a figure, and what that rests on."""

    label: str
    day: tuple[str, str]
    night: tuple[str, str]


def _share(share: Share) -> tuple[str, str]:
    return share.in_words, share.basis


def _wrong(checked: Checked) -> tuple[str, str]:
    """A sample with no fault in it does not show that there is none, so it is never said to be 0%."""
    wrong = checked.wrong
    others = {"marked wrong by choice": checked.chosen[Judgement.WRONG], "let in by a guard": checked.guard_allowed}
    besides = "".join(f"; {count:,} {how}" for how, count in others.items() if count)
    if wrong.high is None:
        return (
            wrong.in_words,
            f"none of {checked.passages:,} spot-checked{besides}" if checked.passages else "there were none",
        )
    return wrong.in_words if wrong.count else f"at most {percent(wrong.high)}", wrong.basis + besides


def _waits(waiting: Waiting) -> tuple[str, str]:
    if not waiting.vehicles:
        return "nobody waited", ""
    median, most = (
        "no answer" if each is None else f"{each} s" if each < 120 else f"{round(each / 60):,} min"
        for each in (waiting.median_seconds, waiting.p90_seconds)
    )
    tail = "" if waiting.p90_seconds is None else f"nine in ten within {most}; "
    return median, f"{tail}{waiting.unanswered:,} of {waiting.vehicles:,} never answered"


def _of(count: int, total: int) -> tuple[str, str]:
    return f"{count:,} of {total:,}" if total else "none", ""


def _chosen(checked: Checked) -> tuple[str, str]:
    return _of(checked.chosen[Judgement.WRONG], sum(checked.chosen.values()))


Cells = dict[str, Callable[[Figures], tuple[str, str]]]
_LINES: Cells = {
    "Passages": lambda each: (
        f"{each.passages:,}",
        f"{each.admissions.passages:,} allowed, {each.holds.passages:,} held, {each.refusals.passages:,} denied",
    ),
    "Decided with no guard": lambda each: _share(each.without_a_guard),
    f"Registered drivers who passed with no guard (goal: {REGISTERED_GOAL:.0%})": lambda each: _share(
        each.registered_without_a_guard
    ),
    "Admissions that were wrong": lambda each: _wrong(each.admissions),
    "Refusals that were wrong": lambda each: _wrong(each.refusals),
    "Holds that were needless": lambda each: _wrong(each.holds),
    "Median wait for a guard": lambda each: _waits(each.waiting),
}
_OTHER_EVIDENCE: Cells = {
    "Refusals that a guard overruled": lambda each: _of(each.refusals.guard_allowed, each.refusals.passages),
    "Holds that a guard allowed": lambda each: _of(each.holds.guard_allowed, each.holds.passages),
    "Holds that ended in a denial": lambda each: _of(each.holds.guard_denied, each.holds.passages),
    "Admissions whose plate a guard corrected": lambda each: _of(
        each.admissions.plate_corrected, each.admissions.passages
    ),
    "Admissions marked by choice: wrong": lambda each: _chosen(each.admissions),
    "Refusals marked by choice: wrong": lambda each: _chosen(each.refusals),
    "Holds marked by choice: wrong": lambda each: _chosen(each.holds),
    "Unanswered holds that may be registered drivers": lambda each: _of(each.holds_in_doubt, each.holds.passages),
}


class GateReport(Frozen):
    """How well one gate decides."""

    gate: str
    shadow: bool
    day: Figures
    night: Figures
    regulars: list[Regular]
    """Those that are stopped most, first."""
    not_marked_right: list[Marking]
    """The latest decisions that were marked wrong, in the sample or not, and then those that could not be told."""

    @property
    def lights(self) -> dict[str, Figures]:
        return {"by day": self.day, "by night": self.night}

    @property
    def passages(self) -> int:
        return self.day.passages + self.night.passages

    def _in_words(self, cells: Cells) -> list[Line]:
        return [Line(label, cell(self.day), cell(self.night)) for label, cell in cells.items()]

    @property
    def lines(self) -> list[Line]:
        return self._in_words(_LINES)

    @property
    def other_evidence(self) -> list[Line]:
        """What guards did and what staff chose to mark. Neither is a fair sample, so neither gives a rate."""
        return self._in_words(_OTHER_EVIDENCE)


class Report(Frozen):
    """How well the site's gates decide."""

    days: int
    since: datetime
    night_means: str
    gates: list[GateReport]

    @property
    def period(self) -> str:
        return in_days(self.days)
