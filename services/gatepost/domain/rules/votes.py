"""Several reads of a plate, and several looks at a vehicle, made into one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gatepost.domain.analysis import Appearance, Character, MakeModel, PlateRead
from gatepost.domain.rules.history import SAME_IN_OTHER_PAINT, similarity
from gatepost.domain.rules.plate import SURE

OUTVOTING = 3


def _weight(read: PlateRead) -> float:
    """A clear, near read counts for much more than a blurred or far one."""
    return read.score**4 * max(read.box[2] - read.box[0], 1) + 1e-6


def voted(reads: Sequence[PlateRead]) -> PlateRead | None:
    """A mean, not a product: frames of one scene share their mistakes, so a doubt does not fade by repetition."""
    if not reads:
        return None
    (leader, votes), *rivals = Counter(read.text for read in reads if read.score >= SURE).most_common() or [("", 0)]
    if votes >= OUTVOTING * max(1, sum(count for _, count in rivals)):
        reads = [read for read in reads if read.text == leader]
    by_length: defaultdict[int, list[PlateRead]] = defaultdict(list)
    for read in reads:
        by_length[len(read.text)].append(read)
    alike, total = max(by_length.values(), key=lambda group: sum(map(_weight, group))), sum(map(_weight, reads))
    columns: list[defaultdict[str, float]] = [defaultdict(float) for _ in alike[0].text]
    for read in alike:
        weight = _weight(read)
        for column, character in zip(columns, read.characters, strict=True):
            for option, probability in character.probabilities.items():
                column[option] += probability * weight / total
    text = "".join(max(filter(None, column), key=column.__getitem__) for column in columns)
    characters = [
        Character(probabilities={option: round(probability, 3) for option, probability in each.items()})
        for each in columns
    ]
    score = min(character.probabilities[letter] for character, letter in zip(characters, text, strict=True))
    return PlateRead(text=text, score=score, box=alike[-1].box, characters=characters)


def mean_appearance(appearances: Sequence[Appearance]) -> Appearance | None:
    totals: defaultdict[tuple[str, str], float] = defaultdict(float)
    for candidate in (candidate for each in appearances for candidate in each.candidates):
        totals[candidate.make, candidate.model] += candidate.score / len(appearances)
    ranked = sorted(totals.items(), key=lambda item: -item[1])
    candidates = [MakeModel(make=make, model=model, score=round(score, 3)) for (make, model), score in ranked]
    if not appearances:
        return None
    # The latest views are the nearest. Those unlike the last may be of the car before, and must not speak for it.
    last = appearances[-1]
    views = [
        each.embedding
        for each in appearances[-3:-1]
        if similarity(each.embedding, last.embedding) >= SAME_IN_OTHER_PAINT
    ]
    embedding = [sum(column) for column in zip(*views, last.embedding, strict=True)]
    return Appearance(candidates=candidates, embedding=embedding, network=last.network)
