"""The one row that describes the site as a whole."""

from gatepost.storage.database import Transaction
from gatepost.storage.tables import SiteRow


def site_exists(transaction: Transaction) -> bool:
    return transaction.get(SiteRow, 1) is not None


def site_secret(transaction: Transaction) -> str:
    """Returns the random secret that all of the site's replicas share."""
    return transaction.get_one(SiteRow, 1).secret
