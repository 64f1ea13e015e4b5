"""A passage keeps the holder of its day."""

import json
from zoneinfo import ZoneInfo

import pytest
from support.analyses import EMPTY, analysis
from support.gatehouse import FULL

from gatepost.application.decisions import search_decisions
from gatepost.application.passes import issue_pass
from gatepost.application.presence import list_on_site
from gatepost.application.spreadsheets.decisions import decision_rows
from gatepost.domain.names import caseless
from gatepost.domain.rules.site import Webhook
from gatepost.domain.search import Search
from gatepost.storage.tables import DeliveryRow


def drive(gate, plate="AB0123", **seen):
    gate.send(EMPTY, after=600)
    return gate.send(analysis(plate, **seen))


def visitor(gate, plate, holder):
    issue_pass(gate.site, plate, holder=holder, group=None, valid_from=None, valid_until=None, entries=1, by="a test")


def found(gate, holder):
    return [each.id for each in search_decisions(gate.site, Search(holder=holder), 10)]


def test_a_new_holder_or_pass_does_not_take_over_earlier_passages(any_gate):
    gate = any_gate
    gate.register("AB0123", holder="Jörg Müller", **FULL)
    visitor(gate, "XY9876", "Plumber")
    first, plumber = drive(gate), drive(gate, "XY9876")
    gate.register("AB0123", holder="Flat 100%", **FULL)
    visitor(gate, "XY9876", "Painter")
    assert [each.holder for each in list_on_site(gate.site)] == ["Jörg Müller", "Plumber"]
    second, painter = drive(gate), drive(gate, "XY9876")
    searches = {"MÜLLER": first, "jorg  mu\u0308ller": first, "%": second, "plumber": plumber, "PAINT": painter}
    assert {text: found(gate, text) for text in searches} == {text: [each.id] for text, each in searches.items()}
    exported = [row[-1] for row in decision_rows(gate.decisions, ZoneInfo("UTC"))]
    assert exported == ["holder", "Jörg Müller", "Plumber", "Flat 100%", "Painter"]


def test_a_later_answer_keeps_the_holder_and_a_corrected_plate_changes_it(gate):
    gate.register("AB0123", holder="Unit 1", **FULL)
    gate.register("CD4567", holder="Unit 3")
    held = drive(gate, permits=[])
    gate.register("AB0123", holder="Unit 2", **FULL)
    assert gate.answer(held, "deny").holder == "Unit 1"
    assert [gate.correct(held, plate).holder for plate in ("AB0123", "CD4567", "ZZ999")] == ["Unit 1", "Unit 3", None]


def test_a_pass_names_the_holder_only_where_no_valid_registration_does(gate):
    gate.register("AB0123", holder="Unit 1", **FULL)
    gate.register("CD4567", holder="Moved out", valid_until=gate.now.replace(year=2026, tzinfo=None))
    for plate in ("AB0123", "CD4567"):
        visitor(gate, plate, "Guest")
        assert drive(gate, plate, permits=[]).visitor_pass
    assert [each.holder for each in gate.decisions] == ["Unit 1", "Guest"]


def test_cameras_and_webhooks_are_not_told_the_holder(gate):
    gate.set(Webhook, "office", url="http://receiver.invalid")
    gate.register("AB0123", holder="Unit 1", **FULL)
    assert drive(gate).holder is None
    assert ["holder" in json.loads(row.body)["data"] for row in gate.stored(DeliveryRow)] == [False]


@pytest.mark.parametrize(
    "spellings",
    [("Straße", "STRASSE"), ("Iş\u0131k", "IŞIK", "isik"), ("İpek", "ipek"), ("Οδός", "ΟΔΟΣ"), ("Пётр", "ПЕТР")],
)
def test_case_is_ignored_in_every_alphabet(spellings):
    assert len(set(map(caseless, spellings))) == 1
