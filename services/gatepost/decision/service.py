"""The decision service: looks up, judges and records. Its methods block."""

from datetime import UTC, datetime
from functools import partial
from uuid import UUID

from sqlmodel import Session

from gatepost.access import Caller
from gatepost.decision.registry.cache import RegistrationCache
from gatepost.decision.rules.facts import Knowledge
from gatepost.decision.rules.plate import spellings
from gatepost.decision.rules.policy import judge
from gatepost.decision.store import decisions, keys, lessons
from gatepost.decision.store.database import Database
from gatepost.decision.store.registrations import find_registrations
from gatepost.decision.store.tables import SiteRow
from gatepost.settings import Settings
from gatepost.sighting import Decision, Sighting, Verdict


class DecisionService:
    def __init__(self, settings: Settings) -> None:
        self.database, self.zone = Database(settings), settings.time_zone
        self._cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self._known: tuple[UUID | None, Knowledge] = None, Knowledge()

    def identify(self, key: str) -> Caller | None:
        with self.database.transaction() as session:
            return keys.identify(session, key)

    def ready(self) -> bool:
        with self.database.transaction() as session:
            return session.get(SiteRow, 1) is not None

    def heads(self, known_revision: str) -> tuple[str, dict[str, bytes]]:
        """The current revision and, unless the caller has it, its heads."""
        with self.database.transaction() as session:
            revision = str(lessons.heads_revision(session))
            rows = [] if revision == known_revision else lessons.stored_heads(session)
            return revision, {row.network: row.data for row in rows}

    def check(self, sighting: Sighting) -> Verdict:
        """Records nothing."""
        with self.database.transaction() as session:
            return self._judge(session, sighting, datetime.now(UTC))

    def decide(self, camera: str, sighting: Sighting) -> Decision:
        """Returns only once the decision is committed."""
        with self.database.transaction() as session:
            row, now = decisions.lock_camera(session, camera), datetime.now(UTC)
            return decisions.record(session, row, self._judge(session, sighting, now), now)

    def _judge(self, session: Session, sighting: Sighting, now: datetime) -> Verdict:
        site, plates = session.get_one(SiteRow, 1), spellings(sighting.plate)
        load = partial(find_registrations, session, plates)
        registry = self._cache.find(site.registry_revision, plates, load) if self._cache and plates else load()
        revision, knowledge = self._known
        if revision != site.heads_revision:
            knowledge = lessons.knowledge(session)
            self._known = site.heads_revision, knowledge
        return judge(sighting, registry, knowledge, now.astimezone(self.zone).replace(tzinfo=None))
