"""Chooses the passages that the plate reader learns from, and checks a head on days that it has not seen."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from uuid import UUID

from rapidfuzz.distance import Levenshtein

from gatepost.domain.analysis import MIN_READING
from gatepost.domain.passages.matching import MAX_MISREAD
from gatepost.domain.rules.plate import MIN_ODDS
from gatepost.domain.rules.plate_labels import PlateLabel
from gatepost.enrolment.plates.head import learn_reader_head
from gatepost.enrolment.plates.strangers import strangers_to
from gatepost.enrolment.plates.views import Viewed, viewed
from gatepost.inference.runtime import Runner
from gatepost.vision.heads import Head
from gatepost.vision.picture import decode, in_grey

MAX_CONSIDERED = 10_000
"""The most passages among which one retraining chooses. Chosen by judgement."""
MAX_PER_VEHICLE = 6
"""The most passages of one vehicle that are learned from, and the most that are held back. Chosen by judgement."""
MAX_LEARNED = 500
"""The most passages that are learned from. Chosen by judgement."""
MAX_HELD_BACK = 300
"""The most passages that are held back. Chosen by judgement."""
BAR = MIN_ODDS / (1 + MIN_ODDS)
"""The probability from which a text can admit a vehicle."""
STRENGTHS = (1, 0.8, 0.6)
"""The shares of a fitted correction that are tried in turn, until one misreads no more. Chosen by judgement."""
CLEARLY_LOWER = 0.9
"""The share of the live head's log loss below which a new head is clearly better. Chosen by judgement."""
MIN_GAIN = 0.5
"""The least fall in log loss that counts, in nats summed over the held-back plates. Chosen by judgement."""


class Score(NamedTuple):
    """How well some plates were read."""

    right: int
    """On how many the true text reached the bar."""
    wrong: int
    """On how many any other text did."""
    loss: float
    """The log loss of the true texts, summed."""

    def plus(self, other: "Score") -> "Score":
        return Score(self.right + other.right, self.wrong + other.wrong, self.loss + other.loss)


def score(plates: Sequence[Viewed], head: Head | None) -> Score:
    right, wrong, loss = 0, 0, 0.0
    for plate in plates:
        candidates = read.candidates if (read := plate.read(head)) else {}
        probability = candidates.pop(plate.text, 0)
        right += probability >= BAR
        wrong += max(candidates.values(), default=0) >= BAR
        loss -= math.log(max(probability, MIN_READING))
    return Score(right, wrong, loss)


class Comparison(NamedTuple):
    """The scores of the live head and of a new one on the same plates."""

    plates: int
    before: Score
    after: Score

    def __str__(self) -> str:
        return (
            f"{self.plates}, right {self.before.right} before and {self.after.right} after, "
            f"wrong {self.before.wrong} before and {self.after.wrong} after"
        )


@dataclass(frozen=True)
class PlateResult:
    """The outcome of learning plates: a new head, and how it did on what it was not fitted to."""

    head: Head
    learned: int
    seen: Comparison
    """Held-back passages of the plates that it learned from."""
    unseen: Comparison
    """Passages of plates that it never saw."""
    strangers: Comparison
    """Plates that were made to be like the held-back ones."""

    @property
    def _totals(self) -> tuple[Score, Score]:
        return self.seen.before.plus(self.unseen.before), self.seen.after.plus(self.unseen.after)

    @property
    def is_safe(self) -> bool:
        return all(each.after.wrong <= each.before.wrong for each in (self.seen, self.unseen, self.strangers))

    @property
    def adopted(self) -> bool:
        before, after = self._totals
        surer = after.loss < min(CLEARLY_LOWER * before.loss, before.loss - MIN_GAIN)
        return self.is_safe and (after.right > before.right or (after.right == before.right and surer))

    def __str__(self) -> str:
        before, after = (each.loss / (self.seen.plates + self.unseen.plates) for each in self._totals)
        return (
            f"Learned plates from {self.learned} passages.\n"
            f"Held-back passages of those plates: {self.seen}.\n"
            f"Passages of other plates: {self.unseen}.\n"
            f"Made-up strangers: {self.strangers}.\n"
            f"The log loss on the passages was {before:.3f} before and {after:.3f} after, so the site "
            + ("now uses the new head." if self.adopted else "reads plates as it did.")
        )


def _thinned(labels: list[PlateLabel], limit: int) -> list[PlateLabel]:
    """Corrections, then the most doubtful reads. Each vehicle gets a place before any gets another."""
    counts, ranked = Counter[str](), []
    for label in sorted(labels, key=lambda each: (not each.corrected, each.score, -each.day.toordinal())):
        counts[label.text] += 1
        if counts[label.text] <= MAX_PER_VEHICLE:
            ranked.append((0 if label.corrected else counts[label.text], label))
    return [label for _, label in sorted(ranked, key=lambda each: each[0])[:limit]]


def split(labels: Sequence[PlateLabel]) -> tuple[list[PlateLabel], list[PlateLabel]]:
    """The passages to learn from, and those to hold back, which are each vehicle's latest day.

    For a vehicle that was corrected on several days it is the latest of those, which shows whether the mistake is gone.
    """
    days, corrected = defaultdict(set), defaultdict(set)
    for label in labels:
        days[label.text].add(label.day)
        if label.corrected:
            corrected[label.text].add(label.day)
    held = {text: max(corrected[text] if len(corrected[text]) > 1 else days[text]) for text in days}
    return (
        _thinned([each for each in labels if each.day != held[each.text]], MAX_LEARNED),
        _thinned([each for each in labels if each.day == held[each.text]], MAX_HELD_BACK),
    )


def _shows_its_text(plate: Viewed) -> bool:
    """Whether a crop can be of its label. A guard may have typed the plate of a trailer, or of the next car."""
    read = plate.read()
    return read is not None and min(Levenshtein.distance(plate.text, text) for text in read.candidates) <= MAX_MISREAD


async def learn_plates(
    runtime: Runner,
    backbone: str,
    live: Head | None,
    labels: Sequence[PlateLabel],
    crops_for: Callable[[list[UUID]], dict[UUID, bytes]],
) -> PlateResult | None:
    """Fits a head and compares it with the live one. Returns None until some plate has come on two days."""

    async def opened(chosen: list[PlateLabel]) -> list[Viewed]:
        crops = crops_for([each.decision for each in chosen])
        plates = [(each.text, in_grey(decode(crops[each.decision]))) for each in chosen if each.decision in crops]
        return list(filter(_shows_its_text, await viewed(runtime, plates)))

    earlier, latest = split(labels)
    if not (learned := await opened(earlier)) or not (held_back := await opened(latest)):
        return None
    rng, known = random.Random(0), {plate.text for plate in learned}
    fitted = await learn_reader_head(runtime, backbone, learned, rng)
    groups = (
        [plate for plate in held_back if plate.text in known],
        [plate for plate in held_back if plate.text not in known],
        await strangers_to(runtime, held_back, rng),
    )
    before = [score(each, live) for each in groups]
    for strength in STRENGTHS:
        head = replace(fitted, weights=strength * fitted.weights, biases=strength * fitted.biases)
        comparisons = (Comparison(len(each), was, score(each, head)) for each, was in zip(groups, before, strict=True))
        if (result := PlateResult(head, len(learned), *comparisons)).is_safe:
            break
    return result
