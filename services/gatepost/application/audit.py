"""The use case for reading the audit trail."""

from gatepost.application.site import Site
from gatepost.domain.audit import AuditEntry
from gatepost.storage.audit import entries_before


def list_entries(site: Site, before: int, limit: int) -> list[AuditEntry]:
    """Returns the entries with an id below `before`, newest first."""
    with site.transaction() as transaction:
        return entries_before(transaction, before, limit)
