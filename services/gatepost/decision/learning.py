"""Which passages the site learns from."""

from gatepost.decision.post import Post
from gatepost.decision.rules.facts import Facts
from gatepost.decision.rules.history import appearance_of, view_of
from gatepost.decision.rules.passage import Passage
from gatepost.decision.rules.plate import SURE
from gatepost.decision.store.appearances import remember
from gatepost.decision.store.tables import DecisionRow
from gatepost.sighting import Verdict


def learn_from(post: Post, row: DecisionRow, passage: Passage, verdict: Verdict, facts: Facts) -> bool:
    """Notes how a vehicle that was just allowed looks. Returns whether its front is wanted as a sample too."""
    seen, entry = passage.latest.sighting, facts.registry.get(verdict.registration or "")
    surely_it = entry and seen.plate and seen.plate.text == entry.plate and seen.plate.score >= SURE
    if not (entry and surely_it) or passage.was_held or row.other_reads or verdict.alerts or entry.visitor_pass:
        return False
    if facts.leaving and facts.gate.free_exit:  # Nothing was checked.
        return False
    if appearance := appearance_of(seen):
        remember(post.ledger.session, row.id, entry.plate, view_of(entry, row.camera, seen), appearance, post.now)
    return bool(entry.make and entry.model and seen.windshield)
