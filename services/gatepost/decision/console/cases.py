"""A decision as the console shows it."""

from dataclasses import dataclass
from uuid import UUID

from gatepost.application import guards, looks, permits, pictures, registry, vouching
from gatepost.application.looks import Comparison
from gatepost.application.site import Site
from gatepost.decision.registry_schemas import Listed, listed
from gatepost.domain.access import Gates
from gatepost.domain.decision import Decision
from gatepost.domain.reasons import Reason
from gatepost.domain.spellings import named_by


@dataclass(frozen=True)
class Case:
    """A decision as a page shows it, with what the registry says of its plate now."""

    decision: Decision
    registration: Listed | None
    candidates: list[Listed]
    """The registrations that read the same, if there are several, for a guard to choose from."""
    picture: str | None
    """The picture's URL, which changes when the picture does."""
    designs: list[str]
    unseen: bool
    """Whether no camera shows the vehicle at the gate, so that opening needs the guard's word."""
    looks: Comparison
    verifies: bool
    """Whether it counts as a verification of its permit."""

    @property
    def gist(self) -> str:
        """What an answer rests on. If that changes under a guard's eyes, they must look again before they answer."""
        decision = self.decision
        return " ".join([decision.outcome, decision.shown_plate or "", *decision.alerts])

    def sticker(self, index: int) -> str | None:
        """The URL of a sticker's close-up. Like the picture's, it changes when the picture does."""
        return self.picture and self.picture.replace("/picture?", f"/stickers/{index}?")


def case_of(site: Site, decision: Decision, own_gates: Gates) -> Case:
    key, plate = UUID(decision.id), decision.shown_plate or ""
    alike = registry.find_candidates(site, plate) if plate else {}
    named = named_by(plate, alike)
    undecided = Reason.PLATE_AMBIGUOUS in decision.reasons and not decision.corrected_plate
    entry = alike[named[0]] if len(named) == 1 and not (undecided and len(alike) > 1) else None
    candidates = [listed(each) for each in alike.values()] if len(alike) > 1 else []
    taken = pictures.find_picture_time(site, key)
    picture = f"/v1/decisions/{decision.id}/picture?taken={taken.timestamp():.3f}" if taken else None
    designs = [design.name for design in permits.list_designs(site)]
    unseen = not guards.is_in_view(site, key)
    comparison, verifies = looks.compare(site, key, own_gates), vouching.counts_as_verification(site, key)
    shown = listed(entry) if entry else None
    return Case(decision, shown, candidates, picture, designs, unseen, comparison, verifies)
