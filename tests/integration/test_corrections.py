"""What follows from a guard's correction of a plate, and which passages the plate reader learns from."""

from datetime import timedelta
from uuid import UUID

import pytest
from support.analyses import analysis, appearance, read

from gatepost.application.erasure import erase_plate
from gatepost.application.guards import correct_plate
from gatepost.application.pictures import store_evidence
from gatepost.application.retention import forget_old
from gatepost.domain.messages import EvidenceImage
from gatepost.domain.rules.plate_labels import plate_label
from gatepost.domain.rules.site import Gate
from gatepost.inference.runtime import Model
from gatepost.storage.decisions import records_with_plate_crops
from gatepost.storage.enrolment_tables import HeadRow, SampleRow
from gatepost.storage.samples import claim_retraining

DAY = 24 * 3600
DOUBTFUL = read("AB0123", {5: {"3": 0.4, "8": 0.6}})


def comes(gate, plate, corrected_to=None, **changes):
    decision = gate.send(analysis(plate, **changes), after=3600)
    store_evidence(gate.site, EvidenceImage(decision.id, b"a picture", plate=b"a crop"))
    if corrected_to:
        correct_plate(gate.site, UUID(decision.id), corrected_to, "a guard")
    return decision


def labels(gate):
    with gate.transaction() as transaction:
        records = records_with_plate_crops(transaction, 100)
    return [label.text for record in records if (label := plate_label(record, gate.site.settings.time_zone))]


def test_a_read_that_was_corrected_goes_to_a_guard_for_ninety_days(any_gate):
    assert comes(any_gate, "AB0128", corrected_to="AB0123").outcome == "deny"
    again = comes(any_gate, "AB0128")
    assert (again.outcome, again.reasons, again.registration) == ("review", ["plate_corrected_before"], "AB0123")
    assert any_gate.pulses == 0 and comes(any_gate, "AB0129").outcome == "deny"
    any_gate.wait(90 * DAY)
    assert comes(any_gate, "AB0128").reasons == ["plate_unknown"]


def test_only_a_standing_correction_to_a_registered_plate_counts(gate):
    first = comes(gate, "AB0128", corrected_to="AB0123")
    correct_plate(gate.site, UUID(first.id), "XY999", "a guard")
    assert comes(gate, "AB0128").reasons == ["plate_unknown"] and labels(gate) == ["XY999"]
    gate.register("XY999", blocked=True)
    assert comes(gate, "AB0128").outcome == "deny"


def test_a_correction_holds_nobody_up_where_a_permit_is_enough(gate):
    comes(gate, "AB0128", corrected_to="AB0123")
    gate.set(Gate, "gate", evidence="permit")
    decision = comes(gate, "AB0128")
    assert (decision.outcome, decision.registration) == ("allow", None)


@pytest.mark.parametrize(
    ("evidence", "plate", "changes", "answer", "learned"),
    [
        ("plate", "AB0123", {}, None, True),
        ("plate", DOUBTFUL, {}, None, False),
        ("all", DOUBTFUL, {}, None, True),
        ("permit", DOUBTFUL, {}, None, False),
        ("all", DOUBTFUL, {"permits": [], "windshield": None, "appearance": None}, "allow", True),
        ("all", DOUBTFUL, {"permits": [], "windshield": None, "appearance": None}, "deny", False),
        ("all", DOUBTFUL, {"appearance": appearance(Fiat_Panda=0.95)}, "allow", False),
        ("all", "XY999", {}, "allow", False),
    ],
    ids=["sure", "doubtful", "second factor", "any permit", "let in", "turned away", "another make", "a stranger"],
)
def test_an_admitted_passage_teaches_only_if_it_was_surely_that_vehicle(
    gate, evidence, plate, changes, answer, learned
):
    gate.set(Gate, "gate", evidence=evidence)
    decision = comes(gate, plate, **changes)
    if answer:
        gate.answer(decision, answer)
    else:
        assert decision.outcome == "allow"
    assert labels(gate) == ["AB0123"] * learned


def test_neither_a_cut_plate_nor_a_guess_that_a_guard_waved_through_teaches(gate):
    comes(gate, read("AB012", cut=True), corrected_to="AB0123")
    comes(gate, "AB0128", corrected_to="AB0123")
    gate.answer(comes(gate, "AB0128"), "allow")
    assert labels(gate) == ["AB0123"]


def test_a_late_correction_makes_a_retraining_due(any_gate):
    def due():
        any_gate.wait(DAY)
        with any_gate.transaction() as transaction:
            return claim_retraining(transaction, Model.PLATE_READER, timedelta(days=1), any_gate.now)

    decision = comes(any_gate, "AB0128")
    assert [due(), due()] == [True, False]
    correct_plate(any_gate.site, UUID(decision.id), "AB0123", "a guard")
    assert due()


def test_crops_go_with_their_pictures_but_corrected_ones_are_not_crowded_out(any_gate):
    comes(any_gate, "AB0123")
    corrected = comes(any_gate, "AB0128", corrected_to="AB0123")
    forget_old(any_gate.site)
    assert len(any_gate.stored(SampleRow)) == 2
    any_gate.site.settings = any_gate.site.settings.model_copy(update={"picture_megabytes": 0})
    forget_old(any_gate.site)
    assert [str(each.decision) for each in any_gate.stored(SampleRow)] == [corrected.id]
    any_gate.wait(31 * DAY)
    forget_old(any_gate.site)
    assert any_gate.stored(SampleRow) == []


def test_erasing_a_plate_removes_its_crops_its_corrections_and_the_head(any_gate):
    comes(any_gate, "AB0128", corrected_to="AB0123")
    for plate in ("AB0128", "AB0123", "XY999"):
        comes(any_gate, plate)
    any_gate.add(HeadRow(network=Model.PLATE_READER, backbone="", data=b""))
    erase_plate(any_gate.site, "AB0123", "a manager")
    assert [each.plate.text for each in any_gate.decisions] == ["XY999"]
    assert len(any_gate.stored(SampleRow)) == 1 and any_gate.stored(HeadRow) == []
