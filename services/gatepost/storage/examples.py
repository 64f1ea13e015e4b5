"""What a site has taught: the pictures, and the heads fitted to them."""

import hashlib
from collections import Counter
from datetime import date
from typing import NamedTuple
from uuid import UUID, uuid4

from sqlalchemy import delete, update
from sqlmodel import Session, col, select

from gatepost.domain.names import model_key, name_key
from gatepost.domain.rules.context import EnrolledClasses
from gatepost.domain.rules.site import Lookalikes
from gatepost.inference.runtime import Model
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.prepared import run
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import ExampleRow, HeadRow, RetiredDesignRow, SiteRow

_REVISION = select(SiteRow.heads_revision)


class Example(NamedTuple):
    name: tuple[str, ...]
    """A design, or a make and a model."""
    png: bytes
    day: date | None = None
    vehicle: int | None = None
    """Both only for one that came from traffic."""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.png).hexdigest()


def heads_revision(session: Session) -> UUID:
    revision: UUID = run(session, _REVISION).scalar_one()
    return revision


def stored_examples(session: Session, network: Model) -> list[Example]:
    rows = session.exec(select(ExampleRow).where(ExampleRow.network == network).order_by("digest"))
    return [Example(tuple(row.name), row.png, row.day, row.vehicle) for row in rows]


def example_counts(session: Session, network: Model) -> Counter[tuple[str, ...]]:
    return Counter(map(tuple, session.exec(select(ExampleRow.name).where(ExampleRow.network == network))))


def backbones(session: Session) -> dict[Model, str]:
    return {Model(network): backbone for network, backbone in session.exec(select(HeadRow.network, HeadRow.backbone))}


def stored_heads(session: Session) -> list[HeadRow]:
    return list(session.exec(select(HeadRow)))


def _vehicles_learned(session: Session) -> Counter[tuple[str, str]]:
    """One commuter's many passages show a model no better than one photo does."""
    columns = select(ExampleRow.name, ExampleRow.vehicle, ExampleRow.digest)
    rows = session.exec(columns.where(ExampleRow.network == Model.MMR_CLASSIFIER))
    seen = {(model_key(*name), digest if vehicle is None else vehicle) for name, vehicle, digest in rows}
    return Counter(model for model, _ in seen)


def enrolled_classes(session: Session) -> EnrolledClasses:
    return EnrolledClasses(
        frozenset(name_key(*name) for name in example_counts(session, Model.STICKER_VERIFIER)),
        _vehicles_learned(session),
        frozenset(session.exec(select(RetiredDesignRow.key))),
        [each.keys for each in all_settings(session, Lookalikes).values()],
    )


def set_retired(session: Session, design: str, retired: bool) -> None:
    """The head still knows a retired design, and so does not take it for this year's."""
    session.exec(update(SiteRow).values(heads_revision=uuid4()))
    if name_key(design) not in enrolled_classes(session).designs:
        raise NotFound(f"There is no design named {design!r}.")
    session.exec(delete(RetiredDesignRow).where(col(RetiredDesignRow.key) == name_key(design)))
    if retired:
        session.add(RetiredDesignRow(key=name_key(design)))


def replace_examples(
    session: Session, network: Model, examples: list[Example], head: HeadRow | None, read: UUID
) -> None:
    """`read` is the revision that the examples were built on."""
    claimed = session.exec(update(SiteRow).where(col(SiteRow.heads_revision) == read).values(heads_revision=uuid4()))
    if claimed.rowcount != 1:
        raise Conflict("Another command taught this site meanwhile. Nothing was changed: run this one again.")
    session.exec(delete(ExampleRow).where(col(ExampleRow.network) == network))
    session.exec(delete(HeadRow).where(col(HeadRow.network) == network))
    session.add_all(ExampleRow(network=network, digest=each.digest, **each._asdict()) for each in examples)
    if head:
        session.add(head)
    if network is Model.STICKER_VERIFIER:
        designs = {name_key(*each.name) for each in examples}
        session.exec(delete(RetiredDesignRow).where(col(RetiredDesignRow.key).not_in(designs)))
