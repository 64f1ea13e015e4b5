"""Chooses the vehicle that a gate shows to its guards."""

from uuid import UUID

from gatepost.application.decisions import search_decisions
from gatepost.application.guards import is_in_view, list_waiting_reviews
from gatepost.application.site import Site
from gatepost.application.site_settings import list_settings
from gatepost.domain.decision import Decision
from gatepost.domain.passages.whereabouts import WAITS_FOR
from gatepost.domain.rules.site import Camera
from gatepost.domain.search import Search
from gatepost.domain.verdict import Outcome


def find_vehicle_to_show(site: Site, gate: str) -> Decision | None:
    """Returns the vehicle that is stopped at a gate, whatever has used its other lanes since, or else the latest."""
    waiting = list_waiting_reviews(site, frozenset([gate]))
    denied = search_decisions(site, Search(gate=gate, outcome=Outcome.DENY, since=site.clock() - WAITS_FOR), 1)
    newest_by_camera: dict[str, Decision] = {}
    for each in waiting:
        newest_by_camera.setdefault(each.camera, each)
    cameras, candidates = list_settings(site, Camera), (*newest_by_camera.values(), *denied)
    stopped = (each for each in candidates if each.camera in cameras and _heads_its_lane(site, each))
    return next(stopped, None) or next(iter(search_decisions(site, Search(gate=gate), 1)), None)


def _heads_its_lane(site: Site, decision: Decision) -> bool:
    """A trigger camera says no more of a vehicle that waits, so it counts as there until that camera sees another."""
    latest = search_decisions(site, Search(camera=decision.camera), 1)
    return decision.id in [each.id for each in latest] or is_in_view(site, UUID(decision.id))
