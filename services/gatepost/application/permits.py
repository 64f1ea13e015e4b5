"""Use cases for the site's permit designs."""

import random
from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from gatepost.application.jobs import JobRunner
from gatepost.application.site import Site
from gatepost.domain.geometry import Box
from gatepost.domain.names import name_key
from gatepost.inference.runtime import Model
from gatepost.platform.errors import NotFound
from gatepost.storage import examples as store
from gatepost.storage.audit import audit
from gatepost.vision.picture import Pixels, encoded

NETWORKS = (Model.STICKER_DETECTOR, Model.STICKER_VERIFIER)
"""The networks that teaching a design needs."""
VIEWS_SHOWN = 8
"""How many synthetic views the preview of a design shows. Chosen by judgement."""


class Design(BaseModel):
    """A permit design that the site has been taught."""

    key: str
    """Its name in URLs."""
    name: str
    pictures: int
    retired: bool


def list_designs(site: Site) -> list[Design]:
    with site.transaction() as transaction:
        counts, retired = store.example_counts(transaction, Model.STICKER_VERIFIER), store.retired_designs(transaction)
    return [
        Design(key=name_key(name), name=name, pictures=count, retired=name_key(name) in retired)
        for (name,), count in sorted(counts.items())
    ]


def find_untaught(site: Site, names: Iterable[str | None]) -> list[str]:
    """Returns those of the names that belong to no design."""
    taught = {design.key for design in list_designs(site)}
    return sorted({name for name in names if name and name_key(name) not in taught})


def teach_design(site: Site, jobs: JobRunner, name: str, pictures: list[Pixels], box: Box | None, by: str) -> list[str]:
    """Teaches a design from RGBA artwork or photos, and returns a warning for each design that it looks like."""

    async def teach() -> list[str]:
        async with jobs.open_trainer(site.settings, NETWORKS, by) as trainer:
            return await trainer.add_permit(name, pictures, box)

    return jobs.run(teach)


def forget_design(site: Site, jobs: JobRunner, name: str, by: str) -> None:
    """Deletes a design's pictures and fits the permit head without them."""

    async def forget() -> None:
        async with jobs.open_trainer(site.settings, NETWORKS, by) as trainer:
            await trainer.remove_permit(name)

    jobs.run(forget)


def set_retired(site: Site, name: str, retired: bool, by: str) -> None:
    """Retires a design, so that it admits nobody, or reinstates it."""
    with site.transaction() as transaction:
        store.set_retired(transaction, name, retired)
        audit(transaction, by, "permit.retired" if retired else "permit.reinstated", name_key(name))


def preview_design(site: Site, name: str, refused: bool) -> bytes:
    """Returns a JPEG strip of views like those that the head learned to accept or, with `refused`, to refuse."""
    from gatepost.enrolment.permit.head import pictures_of, synthetic_views

    with site.transaction() as transaction:
        examples = store.stored_examples(transaction, Model.STICKER_VERIFIER)
    if not (own := [each for each in examples if name_key(*each.name) == name_key(name)]):
        raise NotFound("There is no such design.")
    right, wrong, _ = synthetic_views(pictures_of(own), random.Random(0), VIEWS_SHOWN, VIEWS_SHOWN, 0)
    return encoded(np.hstack(wrong if refused else right), "JPEG")
