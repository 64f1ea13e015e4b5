"""The use case for the report on how well each gate decides."""

from gatepost.application.going_live.period import last_days, night_in_words
from gatepost.application.site import Site
from gatepost.domain.going_live.figures import figures_of
from gatepost.domain.going_live.remedies import remedy_for
from gatepost.domain.going_live.report import GateReport, Period, Regular, Report
from gatepost.domain.reasons import IN_WORDS
from gatepost.domain.rules.site import Camera, Gate
from gatepost.storage.database import Transaction
from gatepost.storage.gate_counts import Stopped, count_passages, most_stopped
from gatepost.storage.marks import not_marked_right
from gatepost.storage.registrations import registered_alike
from gatepost.storage.site_settings import all_settings, find_setting, get_setting

MIN_STOPS = 2
"""How often a vehicle must have been stopped to be listed as a regular. Chosen by judgement."""
MAX_LISTED = 10
"""How many regulars, and how many doubted decisions, are listed for a gate. Chosen by judgement."""


def gate_report(site: Site, days: int, gate: str | None = None) -> Report:
    """Reports on the last days at one gate, or at each."""
    period = last_days(site, days)
    with site.transaction() as transaction:
        gates = {gate: get_setting(transaction, Gate, gate)} if gate else all_settings(transaction, Gate)
        reports = [_on_gate(transaction, name, each, period) for name, each in gates.items()]
    return Report(days=days, since=period.since, night_means=night_in_words(site), gates=reports)


def _on_gate(transaction: Transaction, name: str, gate: Gate, period: Period) -> GateReport:
    counts = count_passages(transaction, name, period)
    return GateReport(
        gate=name,
        shadow=gate.shadow,
        day=figures_of(counts, night=False),
        night=figures_of(counts, night=True),
        regulars=[
            _regular(transaction, each) for each in most_stopped(transaction, name, period, MIN_STOPS, MAX_LISTED)
        ],
        not_marked_right=not_marked_right(transaction, name, period.since, MAX_LISTED),
    )


def _regular(transaction: Transaction, stopped: Stopped) -> Regular:
    entry = registered_alike(transaction, stopped.plate).get(stopped.plate)
    camera = stopped.camera if find_setting(transaction, Camera, stopped.camera) else None
    remedy = remedy_for(stopped.reason, stopped.plate, entry is not None, camera, stopped.decision)
    return Regular(
        plate=entry.typed_plate if entry else stopped.plate,
        holder=entry.holder if entry else None,
        passages=stopped.passages,
        stops=stopped.stops,
        stops_by_night=stopped.by_night,
        reason=stopped.reason,
        cause=IN_WORDS[stopped.reason],
        remedy=remedy.text,
        page=remedy.page,
        decision=stopped.decision,
    )
