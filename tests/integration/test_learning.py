"""What a site learns from a passage."""

from datetime import timedelta
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.analyses import EMPTY, analysis, appearance, read
from support.gatehouse import FULL
from support.looks import seen

from gatepost.application import guards
from gatepost.application.erasure import erase_plate
from gatepost.application.passages import decide
from gatepost.application.pictures import store_evidence
from gatepost.domain.messages import DecideRequest, EvidenceImage
from gatepost.domain.names import model_key
from gatepost.domain.rules.paint import other_paint
from gatepost.domain.rules.site import Lookalikes
from gatepost.inference.runtime import Model
from gatepost.storage.enrolment_tables import SampleRow
from gatepost.storage.history_tables import AppearanceRow
from gatepost.storage.samples import claim_retraining


def visit(gate, *frames, camera="gate"):
    """As a gateway would, with the sample that is asked for."""
    gate.wait(3600)
    for number, frame in enumerate(frames):
        gate.wait(0.2)
        response = decide(gate.site, DecideRequest(camera=camera, analysis=frame, digest=str(number)))
        if response.wants_sample:
            store_evidence(gate.site, EvidenceImage(response.decision.id, b"a picture", front=b"a front"))
    return response.decision


@pytest.mark.parametrize(
    ("frames", "samples"),
    [
        ([seen(), seen(), EMPTY], 1),
        ([seen(permits=[]), seen()], 0),
        ([seen(plate=read("AB0123", {2: {"0": 0.6, "D": 0.4}}))], 0),
        ([seen(plate="XY999")], 0),
    ],
    ids=["surely identified", "held at first", "a doubted plate", "a stranger"],
)
def test_only_a_surely_identified_passage_teaches_its_model(gate, frames, samples):
    visit(gate, *frames)
    assert [each.name for each in gate.stored(SampleRow)] == [["Audi", "A4"]] * samples


def test_a_corrected_or_erased_plate_is_unlearned(any_gate):
    first, _ = visit(any_gate, seen()), visit(any_gate, seen())
    guards.correct_plate(any_gate.site, UUID(first.id), "AB0128", "a guard")
    assert len(any_gate.stored(SampleRow)) == len(any_gate.stored(AppearanceRow)) == 1
    erase_plate(any_gate.site, "AB0123", "a manager")
    assert any_gate.stored(SampleRow) == any_gate.stored(AppearanceRow) == []


def test_a_study_is_due_once_for_new_samples_and_not_too_often(any_gate):
    def due():
        with any_gate.transaction() as session:
            return claim_retraining(session, Model.MMR_CLASSIFIER, timedelta(hours=24), any_gate.now)

    assert not due()
    visit(any_gate, seen())
    assert [due(), due()] == [True, False]
    visit(any_gate, seen())
    assert not due()
    any_gate.wait(24 * 3600)
    assert [due(), due()] == [True, False]


def test_models_that_look_alike_pass_for_each_other_once_grouped(gate):
    gate.register("AB0123", **FULL | {"make": "Toyota", "model": "Aygo"})
    twin = analysis(appearance=appearance(Peugeot_107=0.95))
    assert visit(gate, twin).reasons == ["make_model_mismatch"]
    gate.set(Lookalikes, "city-cars", models=["Toyota/Aygo", "Peugeot/107", "Citroen/C1"])
    assert visit(gate, twin).checks["make_model"] == "passed"


@pytest.mark.parametrize(
    "spellings",
    [
        [("VW", "Golf"), ("Volkswagen", "golf")],
        [("Citroën", "DS3"), ("Citroen", "DS 3"), ("DS", "3"), ("DS", "DS 3")],
        [("Mazda", "3"), ("MAZDA", "Mazda3")],
        [("Mini", "Mini"), ("MINI", "MINI")],
    ],
)
def test_spellings_are_one_class(spellings):
    assert len({model_key(*each) for each in spellings}) == 1


@given(st.tuples(*[st.integers(20, 170)] * 3), st.floats(0.6, 1.5))
def test_exposure_alone_is_never_other_paint(paint, gain):
    assert not other_paint(f"#{bytes(paint).hex()}", f"#{bytes(round(gain * each) for each in paint).hex()}")
