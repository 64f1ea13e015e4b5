"""Teaches a site its permits and its makes and models. Needs no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID
from zoneinfo import ZoneInfo

from gatepost.decision.store import lessons as store
from gatepost.decision.store.audit import COMMAND_LINE, audit
from gatepost.decision.store.database import Database
from gatepost.decision.store.lessons import Lesson
from gatepost.decision.store.samples import drop_samples, stored_samples
from gatepost.decision.store.tables import HeadRow
from gatepost.errors import NotFound, UserError
from gatepost.geometry import Box
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model, Runtime
from gatepost.names import model_key, name_key
from gatepost.progress import track
from gatepost.training.data.labelled import pictures_by_model
from gatepost.training.mmr.head import fit_mmr_head, mirrored_features
from gatepost.training.mmr.traffic import Study, days_to_hold_back, recognised, thinned
from gatepost.training.permit.artwork import to_keep
from gatepost.training.permit.head import PermitFit, fit_permit_head
from gatepost.training.permit.photo import permit_in
from gatepost.vision.heads import Head
from gatepost.vision.make_model import front_in
from gatepost.vision.picture import Pixels, encoded, read_picture

PERMITS, MAKES = Model.STICKER_VERIFIER, Model.MMR_CLASSIFIER
ALIKE, TOO_ALIKE = 0.04, 0.2


@dataclass(frozen=True)
class Taught:
    """What a network's head rests on now."""

    network: Model
    revision: UUID
    lessons: list[Lesson]
    samples: dict[UUID, Lesson]
    head: Head | None


@dataclass(frozen=True)
class Teacher:
    database: Database
    runtime: Runtime
    repository: Repository
    zone: ZoneInfo
    by: str = COMMAND_LINE

    async def add_permit(self, name: str, pictures: list[Pixels], box: Box | None = None) -> list[str]:
        """Returns a warning for each design that it may now and then be taken for."""
        if not name_key(name) or not name.isprintable():
            raise UserError("A design's name needs a letter or a digit.")
        arts = [to_keep(await permit_in(self.runtime, rgba, box)) for rgba in pictures]
        new, taught = [Lesson((name.strip(),), encoded(art, "PNG")) for art in arts], self._taught(PERMITS)
        for lesson in taught.lessons:
            if name_key(*lesson.name) != name_key(name) and any(each.png == lesson.png for each in new):
                raise UserError(f"This picture is already the design {lesson.name[0]!r}.")
        lessons = _merged(taught.lessons, new, name_key)
        fit, warnings = await self._fit_permits(taught, lessons), []
        for (one, other), share in fit.confusion.items():
            share = max(share, fit.confusion[other, one])
            if one == name.strip() and share >= TOO_ALIKE:
                raise UserError(
                    f"{one!r} and {other!r} are too alike to tell apart at a gate, so nothing was changed. Give one "
                    f"another colour or shape, or add this picture to {other!r} and use that name for both."
                )
            if one == name.strip() and share >= ALIKE:
                warnings.append(f"{one!r} and {other!r} look alike: about {share:.0%} of views are too alike to tell.")
        self._store(taught, lessons, fit.head, "permit.taught", name)
        return warnings

    async def remove_permit(self, name: str) -> None:
        taught = self._taught(PERMITS)
        kept = [lesson for lesson in taught.lessons if name_key(*lesson.name) != name_key(name)]
        if len(kept) == len(taught.lessons):
            raise NotFound(f"There is no design named {name!r}.")
        answers = [key for key, each in taught.samples.items() if each.name and name_key(*each.name) == name_key(name)]
        self._store(taught, kept, await self._fit(taught, kept), "permit.removed", name, answers)

    async def add_makes_and_models(self, folder: Path, replace: bool = False) -> int:
        """Returns how many pictures the folder held."""
        new = [
            Lesson(name, encoded(await front_in(self.runtime, read_picture(path)), "PNG"))
            for path, name in track(pictures_by_model(folder).items(), "Finding the vehicles")
        ]
        taught = self._taught(MAKES)
        lessons = _merged([] if replace else taught.lessons, new, model_key)
        self._store(taught, lessons, await self._fit(taught, lessons), "makes.taught", f"{len(new)} pictures")
        return len(new)

    async def learn_from_traffic(self) -> Study | None:
        """The latest days are held back, and wait for the next study. None until there are two days of passages."""
        taught = self._taught(MAKES)
        latest = days_to_hold_back(taught.samples.values())
        earlier = {key: each for key, each in taught.samples.items() if each.day not in latest}
        if not earlier:
            return None
        # The spellings that the site already uses win.
        lessons = thinned(_merged(list(earlier.values()), taught.lessons, model_key))
        held_back = [each for each in taught.samples.values() if each.day in latest]
        head, features = await self._fit(taught, lessons), (await mirrored_features(self.runtime, held_back))[0]
        scores = (recognised(each, features, [lesson.name for lesson in held_back]) for each in (taught.head, head))
        study = Study(len(earlier), len(held_back), *scores)
        if study.adopted:
            self._store(taught, lessons, head, "makes.learned", f"{len(earlier)} passages", list(earlier))
        return study

    async def refit(self, network: Model) -> None:
        """After its network has changed, or guards have named more stickers."""
        taught = self._taught(network)
        self._store(taught, taught.lessons, await self._fit(taught, taught.lessons), "head.refitted", network)

    def _taught(self, network: Model) -> Taught:
        with self.database.transaction() as session:
            revision, row = store.heads_revision(session), session.get(HeadRow, network)
            lessons, samples = store.stored_lessons(session, network), stored_samples(session, network, self.zone)
        fits = row is not None and row.backbone == self.repository.fingerprint(network)
        return Taught(network, revision, lessons, samples, Head.from_bytes(row.data) if row and fits else None)

    async def _fit_permits(self, taught: Taught, lessons: list[Lesson]) -> PermitFit:
        return await fit_permit_head(
            self.runtime, self.repository.fingerprint(PERMITS), lessons, [*taught.samples.values()]
        )

    async def _fit(self, taught: Taught, lessons: list[Lesson]) -> Head | None:
        if not lessons:
            return None
        if taught.network is PERMITS:
            return (await self._fit_permits(taught, lessons)).head
        features = await mirrored_features(self.runtime, lessons)
        return fit_mmr_head(self.repository.fingerprint(MAKES), [lesson.name for lesson in lessons], features)

    def _store(
        self,
        taught: Taught,
        lessons: list[Lesson],
        head: Head | None,
        action: str,
        subject: str,
        spent: Sequence[UUID] = (),
    ) -> None:
        row = HeadRow(network=taught.network, backbone=head.backbone, data=head.to_bytes()) if head else None
        with self.database.transaction() as session:
            store.replace_lessons(session, taught.network, lessons, row, taught.revision)
            drop_samples(session, list(spent))
            audit(session, self.by, action, subject)


def _merged(old: list[Lesson], new: list[Lesson], key: Callable[..., object]) -> list[Lesson]:
    """One lesson for each picture and one spelling for each name, the newest of both."""
    spelling = {key(*lesson.name): lesson.name for lesson in old + new}
    by_picture = {lesson.digest: lesson._replace(name=spelling[key(*lesson.name)]) for lesson in old + new}
    return [by_picture[digest] for digest in sorted(by_picture)]
