"""Marks on decisions, and the random sample."""

import random
from collections import Counter
from uuid import UUID, uuid4

import pytest
from support.analyses import FAR, analysis, car
from support.traffic import store_passages

from gatepost.application.erasure import erase_plate
from gatepost.application.going_live.marks import SAMPLE_SIZE, draw_sample, get_marking, list_sample, mark_decision
from gatepost.application.going_live.report import gate_report
from gatepost.application.retention import forget_old
from gatepost.domain.going_live.marks import Judgement
from gatepost.domain.rules.site import Gate
from gatepost.domain.verdict import Outcome
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.mark_tables import MarkRow
from gatepost.storage.tables import AuditRow

RIGHT, WRONG, UNSURE = Judgement


def mark(gate, decision, judgement, note="", **more):
    return mark_decision(gate.site, UUID(str(decision)), judgement, note, "checker", **more)


def test_a_mark_opens_nothing_is_audited_and_can_be_changed(any_gate):
    gate = any_gate
    gate.send(analysis())
    gate.send(analysis("ZZ9999"), 300)
    gate.send(analysis(permits=()), 300)
    before = gate.decisions, gate.pulses, gate.on_site
    for decision in gate.decisions:
        assert mark(gate, decision.id, WRONG, "seen").decided is decision.outcome
    assert mark(gate, decision.id, RIGHT).mark == get_marking(gate.site, UUID(decision.id)).mark
    assert mark(gate, decision.id, None).mark is get_marking(gate.site, UUID(decision.id)).mark is None
    assert (gate.decisions, gate.pulses, gate.on_site) == before
    entries = sorted((row for row in gate.stored(AuditRow) if row.action == "decision.marked"), key=lambda row: row.id)
    assert [(*row.changes["mark"].values(),) for row in entries[2:]] == [(None, WRONG), (WRONG, RIGHT), (RIGHT, None)]
    with pytest.raises(NotFound):
        mark(gate, uuid4(), RIGHT)


def test_a_mark_is_about_the_outcome_that_was_seen(stream):
    approaching = stream.send(analysis(permits=(), vehicle=car(FAR)))
    with pytest.raises(Conflict):
        mark(stream, approaching.id, RIGHT)
    held = stream.stand(analysis(permits=()))
    mark(stream, held.id, WRONG)
    assert stream.send(analysis()).outcome is Outcome.ALLOW
    assert get_marking(stream.site, UUID(held.id)).mark is None
    with pytest.raises(Conflict):
        mark(stream, held.id, WRONG, decided=Outcome.REVIEW)


def test_a_marking_keeps_what_the_registry_said_then(gate):
    allowed = gate.send(analysis())
    gate.register("AB0123", make="Fiat", model="Panda")
    said = get_marking(gate.site, UUID(allowed.id)).registry
    assert (said.make, said.model, said.designs) == ("Audi", "A4", ["staff"])


def test_marks_go_with_their_decision(any_gate):
    gate = any_gate
    for plate in ("AB0123", "ZZ9999"):
        mark(gate, gate.send(analysis(plate), 300).id, WRONG, "a note")
    gate.send(analysis("YY8888"), 300)
    erase_plate(gate.site, "AB0123", "a test")
    assert len(gate.stored(MarkRow)) == 1
    gate.wait(400 * 86400)
    gate.send(analysis("XX7777"))
    forget_old(gate.site)
    assert gate.stored(MarkRow) == []


def test_a_sample_covers_every_kind_and_cannot_be_picked_over(any_gate):
    gate, rng = any_gate, random.Random(0)
    gate.set(Gate, "other")
    for dark in (False, True):
        store_passages(gate, rng, 30 if dark else 300, dark=dark)
        for outcome in ("deny", "review"):
            store_passages(gate, rng, 5, dark=dark, own_outcome=outcome, own_reason="expired")
    left_out = store_passages(gate, rng, 99, pictured=False) + store_passages(gate, rng, 99, free_exit=True)
    first = draw_sample(gate.site, None, "checker")
    kinds = Counter(each.decided for each in first)
    assert len(first) == SAMPLE_SIZE and kinds["allow"] >= 12 and min(kinds["deny"], kinds["review"]) >= 2
    assert not {each.decision for each in first} & {*left_out}
    assert list_sample(gate.site, frozenset({"other"})) == list_sample(gate.site, frozenset()) == []

    for each in first[1:]:
        mark(gate, each.decision, RIGHT)
    mark(gate, first[1].decision, None)
    assert draw_sample(gate.site, None, "checker") == first[:2]
    for each in first[:2]:
        mark(gate, each.decision, UNSURE)
    assert not {each.decision for each in draw_sample(gate.site, None, "checker")} & {each.decision for each in first}


def test_a_decision_that_was_marked_by_choice_is_still_drawn_and_counts_only_once_it_is_checked(gate):
    (only,) = store_passages(gate, random.Random(0), 1)
    mark(gate, only, WRONG)
    assert [each.decision for each in draw_sample(gate.site, None, "checker")] == [only]
    assert gate_report(gate.site, 14).gates[0].day.admissions.wrong.share is None
    mark(gate, only, WRONG)
    assert gate_report(gate.site, 14).gates[0].day.admissions.wrong.share == 1


def test_staff_who_mark_every_wrong_admission_do_not_move_the_estimate(gate):
    admitted = store_passages(gate, rng := random.Random(0), 400)
    wrong = set(rng.sample(admitted, 40))
    for decision in wrong:
        mark(gate, decision, WRONG)
    for _ in range(4):
        for each in draw_sample(gate.site, None, "checker"):
            mark(gate, each.decision, WRONG if each.decision in wrong else RIGHT)
    found = gate_report(gate.site, 14).gates[0].day.admissions
    assert found.wrong.of == 80 and found.wrong.low < 0.1 < found.wrong.high < 0.25 and found.marked_wrong == 40
