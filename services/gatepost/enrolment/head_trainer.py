"""Teaches a site its permit designs, its makes and models and its plates, without torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

from gatepost.domain.audit import COMMAND_LINE
from gatepost.domain.examples import Example, StoredHead
from gatepost.domain.geometry import Box
from gatepost.domain.names import model_key, name_key
from gatepost.domain.rules.plate_labels import plate_label
from gatepost.enrolment.folders import pictures_by_model
from gatepost.enrolment.mmr.head import fit_mmr_head, mirrored_features
from gatepost.enrolment.mmr.traffic import RetrainResult, days_to_hold_back, recognised, thinned
from gatepost.enrolment.permit.artwork import to_keep
from gatepost.enrolment.permit.head import PermitFit, fit_permit_head
from gatepost.enrolment.permit.photo import permit_in
from gatepost.enrolment.plates.traffic import MAX_CONSIDERED, PlateResult, learn_plates
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model, ModelUnavailable, Runtime
from gatepost.platform.errors import NotFound, UserError
from gatepost.platform.progress import track
from gatepost.storage import examples as store
from gatepost.storage.audit import audit
from gatepost.storage.database import Database
from gatepost.storage.decisions import records_with_plate_crops
from gatepost.storage.samples import drop_samples, plate_crops, stored_samples
from gatepost.vision.heads import Head
from gatepost.vision.make_model import front_in
from gatepost.vision.picture import Pixels, encoded, read_picture

PERMITS = Model.STICKER_VERIFIER
MAKES = Model.MMR_CLASSIFIER
PLATES = Model.PLATE_READER
ALIKE = 0.04
"""The share of views confused between two designs from which a manager is warned. Chosen by judgement."""
TOO_ALIKE = 0.2
"""The share of views confused between two designs from which the new one is refused. Chosen by judgement."""


@dataclass(frozen=True)
class TrainingSet:
    """A network's current head, with the examples and samples that are stored for it."""

    network: Model
    revision: UUID
    examples: list[Example]
    samples: dict[UUID, Example]
    head: Head | None


@dataclass(frozen=True)
class HeadTrainer:
    """Fits a site's heads and stores them.

    Fitting takes seconds, so no transaction stays open meanwhile. Each method reads, fits, and then stores the result
    with its audit entry, unless someone else has taught the site in between.
    """

    database: Database
    runtime: Runtime
    repository: Repository
    zone: ZoneInfo
    by: str = COMMAND_LINE

    async def add_permit(self, name: str, pictures: list[Pixels], box: Box | None = None) -> list[str]:
        """Teaches a design, and returns a warning for each other design that it may sometimes be taken for."""
        if not name_key(name) or not name.isprintable():
            raise UserError("A design's name needs a letter or a digit.")
        arts = [to_keep(await permit_in(self.runtime, rgba, box)) for rgba in pictures]
        new, taught = [Example((name.strip(),), encoded(art, "PNG")) for art in arts], self._load(PERMITS)
        for example in taught.examples:
            if name_key(*example.name) != name_key(name) and any(each.png == example.png for each in new):
                raise UserError(f"This picture is already the design {example.name[0]!r}.")
        examples = _merged(taught.examples, new, name_key)
        fit, warnings = await self._fit_permits(taught, examples), []
        for (one, other), share in fit.confusion.items():
            share = max(share, fit.confusion[other, one])
            if one == name.strip() and share >= TOO_ALIKE:
                raise UserError(
                    f"{one!r} and {other!r} are too alike to tell apart at a gate, so nothing was changed. Give one "
                    f"another colour or shape, or add this picture to {other!r} and use that name for both."
                )
            if one == name.strip() and share >= ALIKE:
                warnings.append(f"{one!r} and {other!r} look alike: about {share:.0%} of views are too alike to tell.")
        self._store(taught, examples, fit.head, "permit.taught", name)
        return warnings

    async def remove_permit(self, name: str) -> None:
        """Forgets a design, together with the stickers that guards have named as it."""
        taught = self._load(PERMITS)
        kept = [example for example in taught.examples if name_key(*example.name) != name_key(name)]
        if len(kept) == len(taught.examples):
            raise NotFound(f"There is no design named {name!r}.")
        answers = [key for key, each in taught.samples.items() if each.name and name_key(*each.name) == name_key(name)]
        self._store(taught, kept, await self._fit(taught, kept), "permit.removed", name, answers)

    async def add_makes_and_models(self, folder: Path, replace: bool = False) -> int:
        """Learns from a folder of photos, and returns how many it held."""
        new = [
            Example(name, encoded(await front_in(self.runtime, read_picture(path)), "PNG"))
            for path, name in track(pictures_by_model(folder).items(), "Finding the vehicles")
        ]
        taught = self._load(MAKES)
        examples = _merged([] if replace else taught.examples, new, model_key)
        self._store(taught, examples, await self._fit(taught, examples), "makes.taught", f"{len(new)} pictures")
        return len(new)

    async def learn_from_traffic(self) -> RetrainResult | None:
        """Fits a head to the site's passages, and adopts it if it passes a test on the latest days.

        Those days are held back until the next run. Returns None until there are two days of passages.
        """
        taught = self._load(MAKES)
        latest = days_to_hold_back(taught.samples.values())
        earlier = {key: each for key, each in taught.samples.items() if each.day not in latest}
        if not earlier:
            return None
        # The spellings that the site already uses win.
        examples = thinned(_merged(list(earlier.values()), taught.examples, model_key))
        held_back = [each for each in taught.samples.values() if each.day in latest]
        head, features = await self._fit(taught, examples), (await mirrored_features(self.runtime, held_back))[0]
        scores = (recognised(each, features, [example.name for example in held_back]) for each in (taught.head, head))
        result = RetrainResult(len(earlier), len(held_back), *scores)
        if result.adopted:
            self._store(taught, examples, head, "makes.learned", f"{len(earlier)} passages", list(earlier))
        return result

    async def learn_plates(self) -> PlateResult | None:
        """Fits a head to the plates of the site's passages, and adopts it if it does better on the days held back.

        Returns None until some plate has come on two days.
        """

        def crops_for(decisions: list[UUID]) -> dict[UUID, bytes]:
            with self.database.transaction() as transaction:
                return plate_crops(transaction, decisions)

        taught = self._load(PLATES)
        with self.database.transaction() as transaction:
            records = records_with_plate_crops(transaction, MAX_CONSIDERED)
        labels = [label for record in records if (label := plate_label(record, self.zone))]
        result = await learn_plates(self.runtime, self.repository.fingerprint(PLATES), taught.head, labels, crops_for)
        if result and self.runtime.versions[PLATES] != self.repository.version(PLATES):  # Triton lags or leads.
            raise ModelUnavailable(PLATES)
        if result and result.adopted:
            self._store(taught, [], result.head, "plates.learned", f"{result.learned} passages")
        return result

    async def refit(self, network: Model) -> None:
        """Fits a head again, after its network has changed or guards have named more stickers."""
        taught = self._load(network)
        self._store(taught, taught.examples, await self._fit(taught, taught.examples), "head.refitted", network)

    def _load(self, network: Model) -> TrainingSet:
        with self.database.transaction() as transaction:
            revision, stored = store.heads_revision(transaction), store.stored_heads(transaction).get(network)
            examples = store.stored_examples(transaction, network)
            samples = {} if network is PLATES else stored_samples(transaction, network, self.zone)
        fits = stored is not None and stored.backbone == self.repository.fingerprint(network)
        head = Head.from_bytes(stored.data) if stored and fits else None
        return TrainingSet(network, revision, examples, samples, head)

    async def _fit_permits(self, taught: TrainingSet, examples: list[Example]) -> PermitFit:
        return await fit_permit_head(
            self.runtime, self.repository.fingerprint(PERMITS), examples, [*taught.samples.values()]
        )

    async def _fit(self, taught: TrainingSet, examples: list[Example]) -> Head | None:
        if not examples:
            return None
        if taught.network is PERMITS:
            return (await self._fit_permits(taught, examples)).head
        features = await mirrored_features(self.runtime, examples)
        return fit_mmr_head(self.repository.fingerprint(MAKES), [example.name for example in examples], features)

    def _store(
        self,
        taught: TrainingSet,
        examples: list[Example],
        head: Head | None,
        action: str,
        subject: str,
        spent: Sequence[UUID] = (),
    ) -> None:
        """Stores the examples and their head, and deletes the `spent` samples."""
        stored = StoredHead(head.backbone, head.to_bytes()) if head else None
        with self.database.transaction() as transaction:
            store.replace_examples(transaction, taught.network, examples, stored, taught.revision)
            drop_samples(transaction, list(spent))
            audit(transaction, self.by, action, subject)


def _merged(old: list[Example], new: list[Example], key: Callable[..., object]) -> list[Example]:
    """Merges examples, keeping the newest example of each picture and the newest spelling of each name."""
    spelling = {key(*example.name): example.name for example in old + new}
    by_picture = {example.digest: example._replace(name=spelling[key(*example.name)]) for example in old + new}
    return [by_picture[digest] for digest in sorted(by_picture)]
