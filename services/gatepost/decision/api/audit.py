"""The route for the audit trail."""

from typing import Annotated

from fastapi import Query

from gatepost.decision.audit_query import AuditQuery, find_entries
from gatepost.decision.context import CurrentSite, api_router
from gatepost.domain.access import Permission
from gatepost.domain.audit import AuditEntry

router = api_router("audit", Permission.READ_AUDIT)


@router.get("/audit")
def audit_trail(site: CurrentSite, query: Annotated[AuditQuery, Query()]) -> list[AuditEntry]:
    """Lists the entries of the audit trail that match, newest first."""
    return find_entries(site, query)
