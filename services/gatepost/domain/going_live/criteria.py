"""The steps of the checklist that a gate's report settles."""

import math
from collections.abc import Iterable, Iterator
from urllib.parse import urlencode

from gatepost.domain.going_live.checklist import State, Step
from gatepost.domain.going_live.figures import REGISTERED_GOAL, Figures
from gatepost.domain.going_live.report import GateReport, in_days
from gatepost.domain.going_live.shares import CONFIDENCE, percent

MIN_PASSAGES = 100
"""How many passages a gate must have judged. Chosen by judgement: with fewer, one stop is over 1%."""
MIN_REGISTERED_SHARE = 0.9
"""The share of registered drivers that must pass with no guard, on the way to the goal. Chosen by judgement."""
MAX_WRONG_ADMISSIONS = 0.05
"""The highest share of wrong admissions that a sample with none may leave possible. Chosen by judgement."""
ADMISSIONS_TO_CHECK = math.ceil(math.log((1 - CONFIDENCE) / 2) / math.log(1 - MAX_WRONG_ADMISSIONS))
"""How many right admissions show that."""
REFUSALS_TO_CHECK = 10
"""How many refusals must be checked, which is enough to show a registry with large gaps. Chosen by judgement."""

Finding = tuple[State, str]


def _worst(key: str, title: str, findings: Iterable[Finding], page: str) -> Step:
    states, texts = zip(*findings, strict=True)
    state = next((each for each in (State.MISSING, State.ADVICE) if each in states), State.DONE)
    return Step(id=key, title=title, state=state, finding=" ".join(texts), page=page)


def _traffic(report: GateReport, days: int) -> Iterator[Finding]:
    seen = f"It has judged {report.day.passages:,} by day and {report.night.passages:,} by night in {in_days(days)}."
    yield State.DONE, seen
    if report.passages < MIN_PASSAGES:
        yield State.MISSING, f"It needs {MIN_PASSAGES} passages."
    for light, figures in report.lights.items():
        if report.passages and not figures.passages:
            yield State.ADVICE, f"Nothing is known of how it does {light}."


def _registered(light: str, figures: Figures) -> Finding:
    passed = figures.registered_without_a_guard
    if passed.share is None:
        return State.ADVICE, f"None has come {light}."
    said = f"{light.capitalize()}, {passed.in_words} pass with no guard ({passed.counts})"
    if passed.share < MIN_REGISTERED_SHARE:
        doubt = (
            f" Holds that nobody answered ({figures.holds_in_doubt:,}) count against it until a spot check clears them."
        )
        return State.MISSING, f"{said}, and {MIN_REGISTERED_SHARE:.0%} must.{doubt if figures.holds_in_doubt else ''}"
    if passed.share < REGISTERED_GOAL:
        return State.ADVICE, f"{said}, which is short of the goal of {REGISTERED_GOAL:.0%}."
    return State.DONE, f"{said}."


def _admissions(light: str, figures: Figures) -> Finding:
    admitted, start = figures.admissions, light.capitalize()
    wrong, looked_at = admitted.wrong, admitted.wrong.of + admitted.wrong.unsure
    if admitted.marked_wrong:
        return State.MISSING, f"{start}, staff found {admitted.marked_wrong:,} wrongly admitted. Find the cause."
    if not admitted.passages:
        return State.ADVICE, f"Nobody was admitted {light}."
    if wrong.high is None:
        return State.MISSING, f"{start}, it is not known. Check {min(ADMISSIONS_TO_CHECK, admitted.passages)} of them."
    said = f"{start}, 0 of {wrong.of:,} were wrong, which puts the true share at {percent(wrong.high)} or less."
    if wrong.high <= MAX_WRONG_ADMISSIONS:
        return State.DONE, said
    if looked_at >= admitted.passages and wrong.unsure > wrong.of * MAX_WRONG_ADMISSIONS:
        return State.MISSING, f"{said} Look again at the {wrong.unsure:,} that could not be told, in the report."
    if looked_at >= admitted.passages:
        return State.ADVICE, f"{said} There are no more to check."
    if wrong.unsure:
        return State.MISSING, f"{said} Check more, as the {wrong.unsure:,} that could not be told may be wrong."
    return State.MISSING, f"{said} Check {min(ADMISSIONS_TO_CHECK, admitted.passages) - looked_at} more."


def _refusals(light: str, figures: Figures) -> Finding:
    refused, start = figures.refusals, light.capitalize()
    if not refused.passages:
        return State.DONE, f"Nobody was refused {light}."
    if (lacking := min(REFUSALS_TO_CHECK, refused.passages) - refused.wrong.of - refused.wrong.unsure) > 0:
        return State.MISSING, f"{start}, check {lacking} more."
    if refused.marked_wrong or refused.guard_allowed:
        return (
            State.ADVICE,
            f"{start}, staff marked {refused.marked_wrong:,} wrong and let in {refused.guard_allowed:,}.",
        )
    return State.DONE if refused.wrong.of else State.ADVICE, f"{start}, 0 of {refused.wrong.of:,} were found wrong."


def evidence_steps(report: GateReport, days: int) -> list[Step]:
    """Judges the day and the night apart, so that a good day cannot hide a bad night."""
    figures = f"/report?{urlencode({'gate': report.gate, 'days': days})}"
    sample = f"/sample?{urlencode({'gate': report.gate})}"
    lights = [(light, each) for light, each in report.lights.items() if each.passages]
    unknown = [] if lights else [(State.MISSING, "It is not known until there is traffic.")]
    no_drivers = bool(lights) and not any(
        each.registered_without_a_guard.of or each.admissions.passages for _, each in lights
    )
    nobody = [(State.MISSING, "Check that the registry is the right one.")] if no_drivers else []
    found_wrong = any(each.admissions.marked_wrong for _, each in lights)
    return [
        _worst("traffic", "Let real traffic through", _traffic(report, days), figures),
        _worst(
            "registered",
            "Get registered drivers through",
            unknown or [*(_registered(*each) for each in lights), *nobody],
            figures,
        ),
        _worst(
            "admissions",
            "Check for wrong admissions",
            unknown or (_admissions(*each) for each in lights),
            figures if found_wrong else sample,
        ),
        _worst("refusals", "Check for wrong refusals", unknown or (_refusals(*each) for each in lights), sample),
    ]
