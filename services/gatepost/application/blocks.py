"""Use cases for the block list."""

from gatepost.application.registry import require_readable
from gatepost.application.site import Site
from gatepost.domain.plate_keys import plate_key
from gatepost.domain.plates import Block
from gatepost.platform.errors import NotFound
from gatepost.storage import blocks as store
from gatepost.storage.audit import audit


def list_blocks(site: Site) -> list[Block]:
    with site.transaction() as transaction:
        return store.all_blocks(transaction)


def block_plate(site: Site, plate: str, note: str, by: str) -> None:
    """Puts a plate on the block list, or changes its note."""
    require_readable(plate)
    with site.transaction() as transaction:
        store.save_block(transaction, Block(plate=plate_key(plate), typed_plate=plate, note=note))
        audit(transaction, by, "plate.blocked", plate_key(plate), note=note, plate=plate_key(plate))


def unblock_plate(site: Site, plate: str, by: str) -> None:
    with site.transaction() as transaction:
        if not store.delete_block(transaction, plate_key(plate)):
            raise NotFound("This plate is not on the block list.")
        audit(transaction, by, "plate.unblocked", plate_key(plate), plate=plate_key(plate))
