"""Teaches a site its permits and its makes and models. Needs no torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gatepost.decision.store import lessons as store
from gatepost.decision.store.audit import COMMAND_LINE, audit
from gatepost.decision.store.database import Database
from gatepost.decision.store.lessons import Lesson
from gatepost.decision.store.tables import HeadRow
from gatepost.errors import NotFound, UserError
from gatepost.inference.repository import Repository
from gatepost.inference.runtime import Model, Runtime
from gatepost.names import model_key, name_key
from gatepost.progress import console, track
from gatepost.training.data.labelled import pictures_in
from gatepost.training.mmr.head import fit_mmr_head
from gatepost.training.permit.artwork import to_keep
from gatepost.training.permit.head import fit_permit_head
from gatepost.vision.heads import Head
from gatepost.vision.make_model import masked_front
from gatepost.vision.parts import find_parts
from gatepost.vision.picture import Pixels, bounds, encoded, read_picture
from gatepost.vision.vehicles import find_vehicles

FITTERS = {Model.STICKER_VERIFIER: fit_permit_head, Model.MMR_CLASSIFIER: fit_mmr_head}


@dataclass(frozen=True)
class Teacher:
    database: Database
    runtime: Runtime
    repository: Repository
    by: str = COMMAND_LINE

    async def add_permit(self, name: str, pictures: list[Pixels]) -> None:
        if not name_key(name) or not name.isprintable():
            raise UserError("A design's name needs a letter or a digit.")
        new = [Lesson((name.strip(),), encoded(to_keep(rgba), "PNG")) for rgba in pictures]

        def with_new(old: list[Lesson]) -> list[Lesson]:
            for lesson in old:
                if name_key(*lesson.name) != name_key(name) and any(each.png == lesson.png for each in new):
                    raise UserError(f"This picture is already the design {lesson.name[0]!r}.")
            return _merged(old, new, name_key)

        await self._refit(Model.STICKER_VERIFIER, with_new, "permit.taught", name)

    async def remove_permit(self, name: str) -> None:
        def without(old: list[Lesson]) -> list[Lesson]:
            kept = [lesson for lesson in old if name_key(*lesson.name) != name_key(name)]
            if len(kept) == len(old):
                raise NotFound(f"There is no design named {name!r}.")
            return kept

        await self._refit(Model.STICKER_VERIFIER, without, "permit.removed", name)

    async def add_makes_and_models(self, folder: Path, replace: bool = False) -> int:
        """Returns how many pictures the folder held."""
        pictures = pictures_in(folder)
        if stray := next((path for path in pictures if len(path.relative_to(folder).parts) != 3), None):
            raise UserError(f"{stray} is not in a folder {folder}/<make>/<model>.")
        if not pictures:
            raise UserError(f"{folder} holds no pictures as <make>/<model>/*.jpg.")
        new = [await self._front_lesson(path) for path in track(pictures, "Finding the vehicles")]
        await self._refit(
            Model.MMR_CLASSIFIER,
            lambda old: _merged([] if replace else old, new, model_key),
            "makes.taught",
            f"{len(new)} pictures",
        )
        return len(pictures)

    async def _front_lesson(self, path: Path) -> Lesson:
        pixels = read_picture(path)
        vehicles = [each.box for each in await find_vehicles(self.runtime, pixels)] or [bounds(pixels)]
        parts = await find_parts(self.runtime, pixels, vehicles[0], vehicles[1:])
        return Lesson(path.parts[-3:-1], encoded(masked_front(pixels, vehicles[0], parts), "PNG"))

    async def refit(self, network: Model) -> None:
        console.print(f"{network} has changed: learning again from the site's pictures")
        await self._refit(network, list, "head.refitted", network)

    async def _refit(
        self, network: Model, change: Callable[[list[Lesson]], list[Lesson]], action: str, subject: str
    ) -> None:
        with self.database.transaction() as session:
            revision, lessons = store.heads_revision(session), change(store.stored_lessons(session, network))
        row = None
        if lessons:
            head = Head(self.repository.fingerprint(network), *await FITTERS[network](self.runtime, lessons))
            row = HeadRow(network=network, backbone=head.backbone, data=head.to_bytes())
        with self.database.transaction() as session:
            store.replace_lessons(session, network, lessons, row, revision)
            audit(session, self.by, action, subject)


def _merged(old: list[Lesson], new: list[Lesson], key: Callable[..., object]) -> list[Lesson]:
    """One lesson for each picture and one spelling for each name, the newest of both."""
    spelling = {key(*lesson.name): lesson.name for lesson in old + new}
    by_picture = {lesson.digest: Lesson(spelling[key(*lesson.name)], lesson.png) for lesson in old + new}
    return [by_picture[digest] for digest in sorted(by_picture)]
