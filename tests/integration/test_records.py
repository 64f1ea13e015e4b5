"""The audit trail, retention, figures and reminders."""

import json
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError
from support.analyses import EMPTY, analysis
from support.gatehouse import Gatehouse

from gatepost.application.guards import report_unanswered
from gatepost.application.passes import issue_pass
from gatepost.application.reports import traffic_statistics
from gatepost.application.retention import forget_old
from gatepost.domain.rules.site import Webhook
from gatepost.storage.tables import DeliveryRow, PassRow


@pytest.mark.parametrize(
    "change", [None, "actor = 'x'", "detail = 'x'", "plate = 'X'", "key = 'x'", "subject = 'x'", "changes = '{}'"]
)
def test_the_database_refuses_to_change_the_audit_trail(any_gate, change):
    statement = f"UPDATE audit SET {change}" if change else "DELETE FROM audit"
    with pytest.raises(DBAPIError, match="append-only"), any_gate.site.database.engine.begin() as connection:
        connection.execute(text(statement))


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_a_pass_is_kept_for_its_days_on_the_sites_own_clock(settings, zone):
    gate = Gatehouse(settings.model_copy(update={"time_zone": ZoneInfo(zone), "decision_days": 1}))
    for plate, hours in (("KEPT", 3), ("GONE", 1)):
        end = gate.now + timedelta(hours=hours)
        period = {"valid_from": end - timedelta(hours=1), "valid_until": end}
        issue_pass(gate.site, plate, holder=None, group=None, entries=1, by="a test", **period)
    gate.wait(26 * 3600)
    forget_old(gate.site)
    assert [row.plate for row in gate.stored(PassRow)] == ["KEPT"]


def test_a_review_that_nobody_answers_goes_out_once(gate):
    gate.set(Webhook, "pager", url="http://receiver.invalid", events=["review.unanswered"])
    gate.answer(gate.send(analysis(permits=[])), "deny")
    gate.send(EMPTY)
    ignored, counts = gate.send(analysis(None)), []
    for _ in range(3):
        gate.wait(20)
        report_unanswered(gate.site)
        counts.append(len(gate.stored(DeliveryRow)))
    assert counts == [0, 1, 1] and json.loads(gate.stored(DeliveryRow)[0].body)["data"]["id"] == ignored.id


def test_figures_count_an_answered_review_as_needing_a_guard(settings):
    gate = Gatehouse(settings.model_copy(update={"time_zone": ZoneInfo("UTC")}))
    gate.answer(gate.send(analysis(permits=[])), "allow")
    for seen in (analysis(), analysis("XY9876"), analysis(permits=[])):
        gate.send(seen, after=3600)
    figures = traffic_statistics(gate.site, days=1)
    assert (figures.by_hour[11:17], figures.without_a_guard) == ([0, 1, 1, 1, 1, 0], 0.5)
    assert figures.review_reasons == {"permit_missing": 2}


def test_figures_count_each_passage_in_its_hour_of_the_sites_day(settings):
    gate = Gatehouse(settings.model_copy(update={"time_zone": ZoneInfo("Asia/Kathmandu")}))
    gate.send(analysis(), after=15 * 60 - 0.2)  # At 17:59:59.8 there.
    gate.answer(gate.send(analysis("XY9876"), after=0.2), "allow")
    figures = traffic_statistics(gate.site, days=1)
    assert (figures.by_hour[17:19], figures.without_a_guard, figures.review_reasons) == ([1, 1], 0.5, {})
