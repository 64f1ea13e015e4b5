"""The use case behind the decision service's readiness probe."""

from gatepost.application.site import Site
from gatepost.storage.site import site_exists


def is_ready(site: Site) -> bool:
    """Returns whether the database answers and holds a site."""
    with site.transaction() as transaction:
        return site_exists(transaction)
