"""When a frame belongs to the passage that a camera has open."""

from datetime import timedelta

from gatepost.sighting import Outcome, Verdict

LONGEST_GAP = timedelta(seconds=10)


def continues(earlier: Verdict, later: Verdict, gap: timedelta) -> bool:
    """Only the same plate does, and only where the record would not lose an `allow` or a `deny`."""
    if not (earlier.plate and later.plate and timedelta(0) <= gap <= LONGEST_GAP):
        return False
    same_plate = (earlier.registration or earlier.plate.text) == (later.registration or later.plate.text)
    return same_plate and earlier.outcome in {later.outcome, Outcome.REVIEW}
