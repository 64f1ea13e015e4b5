"""What a site has been taught, in the database: the examples and the heads that were fitted to them."""

from collections import Counter
from uuid import UUID, uuid4

from sqlalchemy import delete, update
from sqlmodel import col, select

from gatepost.domain.editions import Edition, Term
from gatepost.domain.examples import Example, StoredHead
from gatepost.domain.names import model_key, name_key
from gatepost.domain.rules.enrolled import EnrolledClasses
from gatepost.domain.rules.site import Lookalikes
from gatepost.inference.runtime import Model
from gatepost.platform.errors import Conflict, NotFound
from gatepost.storage.database import Transaction
from gatepost.storage.editions import drop_terms_except, edition_terms, store_term
from gatepost.storage.enrolment_tables import ExampleRow, HeadRow, RetiredDesignRow
from gatepost.storage.prepared import run
from gatepost.storage.site_settings import all_settings
from gatepost.storage.tables import SiteRow

_REVISION = select(SiteRow.heads_revision)


def heads_revision(transaction: Transaction) -> UUID:
    """Returns an id that changes whenever the heads or the enrolled classes do."""
    revision: UUID = run(transaction, _REVISION).scalar_one()
    return revision


def stored_examples(transaction: Transaction, network: Model) -> list[Example]:
    rows = transaction.exec(select(ExampleRow).where(ExampleRow.network == network).order_by("digest"))
    return [Example(tuple(row.name), row.png, row.day, row.vehicle) for row in rows]


def backbones(transaction: Transaction) -> dict[Model, str]:
    """Returns the fingerprint of the network that each head was fitted to."""
    return {
        Model(network): backbone for network, backbone in transaction.exec(select(HeadRow.network, HeadRow.backbone))
    }


def stored_heads(transaction: Transaction) -> dict[Model, StoredHead]:
    return {Model(row.network): StoredHead(row.backbone, row.data) for row in transaction.exec(select(HeadRow))}


def retired_designs(transaction: Transaction) -> frozenset[str]:
    return frozenset(transaction.exec(select(RetiredDesignRow.key)))


def _vehicles_learned(transaction: Transaction) -> Counter[tuple[str, str]]:
    """Counts each model's different vehicles. One commuter's many passages teach no more than one photo."""
    columns = select(ExampleRow.name, ExampleRow.vehicle, ExampleRow.digest)
    rows = transaction.exec(columns.where(ExampleRow.network == Model.MMR_CLASSIFIER))
    seen = {(model_key(*name), digest if vehicle is None else vehicle) for name, vehicle, digest in rows}
    return Counter(model for model, _ in seen)


def enrolled_classes(transaction: Transaction) -> EnrolledClasses:
    """Returns the permit designs and the models of vehicle that the site knows."""
    terms = edition_terms(transaction)
    return EnrolledClasses(
        frozenset(terms),
        _vehicles_learned(transaction),
        retired_designs(transaction),
        [each.keys for each in all_settings(transaction, Lookalikes).values()],
        terms,
    )


def set_retired(transaction: Transaction, design: str, retired: bool) -> None:
    """Retires or reinstates a design. The head still knows a retired one, so never takes it for a current one."""
    transaction.exec(update(SiteRow).values(heads_revision=uuid4()))
    if name_key(design) not in enrolled_classes(transaction).designs:
        raise NotFound(f"There is no design named {design!r}.")
    transaction.exec(delete(RetiredDesignRow).where(col(RetiredDesignRow.key) == name_key(design)))
    if retired:
        transaction.add(RetiredDesignRow(key=name_key(design)))


def set_term(transaction: Transaction, edition: Edition, term: Term) -> None:
    """Sets the days on which an edition admits."""
    transaction.exec(update(SiteRow).values(heads_revision=uuid4()))
    if edition.key[1] not in edition_terms(transaction).get(edition.key[0], {}):
        raise NotFound(f"There is no design {edition}.")
    store_term(transaction, edition, term)


def drop_head(transaction: Transaction, network: Model) -> None:
    """Deletes a network's head. A fit that is under way can then no longer be stored."""
    transaction.exec(update(SiteRow).values(heads_revision=uuid4()))
    transaction.exec(delete(HeadRow).where(col(HeadRow.network) == network))


def replace_examples(
    transaction: Transaction, network: Model, examples: list[Example], head: StoredHead | None, revision: UUID
) -> None:
    """Replaces a network's examples and head, unless they have changed since `revision` was read."""
    claimed = transaction.exec(
        update(SiteRow).where(col(SiteRow.heads_revision) == revision).values(heads_revision=uuid4())
    )
    if claimed.rowcount != 1:
        raise Conflict("Another command taught this site meanwhile. Nothing was changed: run this one again.")
    transaction.exec(delete(ExampleRow).where(col(ExampleRow.network) == network))
    transaction.exec(delete(HeadRow).where(col(HeadRow.network) == network))
    transaction.add_all(ExampleRow(network=network, digest=each.digest, **each._asdict()) for each in examples)
    if head:
        transaction.add(HeadRow(network=network, backbone=head.backbone, data=head.data))
    if network is Model.STICKER_VERIFIER:
        drop_terms_except(transaction, editions := {Edition(*each.name).key for each in examples})
        designs = {design for design, _ in editions}
        transaction.exec(delete(RetiredDesignRow).where(col(RetiredDesignRow.key).not_in(designs)))
