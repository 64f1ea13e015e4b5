"""Loads what the rules need to know about a plate."""

from datetime import datetime
from functools import partial
from uuid import UUID

from gatepost.domain.analysis import PlateRead
from gatepost.domain.names import folded, name_key
from gatepost.domain.rules.context import EnrolledClasses, PolicyContext, Registration
from gatepost.domain.rules.plate import density, depends_on_density, neighbours, probabilities
from gatepost.domain.rules.site import Group
from gatepost.domain.rules.validity import governing_by_plate
from gatepost.platform.settings import Settings
from gatepost.storage import examples
from gatepost.storage.database import Transaction
from gatepost.storage.presence import plates_on_site
from gatepost.storage.registration_cache import RegistrationCache
from gatepost.storage.registrations import (
    count_registrations,
    fitting_registrations,
    passes_and_blocks,
    registry_revision,
)
from gatepost.storage.site_settings import all_settings


class PolicyContextLoader:
    """Builds a `PolicyContext`, with registrations cached in Redis and the enrolled classes cached in memory."""

    def __init__(self, settings: Settings) -> None:
        self.zone = settings.time_zone
        self.cache = RegistrationCache(settings.redis_url.get_secret_value()) if settings.redis_url else None
        self._enrolled: tuple[UUID | None, EnrolledClasses] = None, EnrolledClasses()
        self._registry_size: tuple[UUID | None, int] = None, 0

    def wall_clock(self, now: datetime) -> datetime:
        """Returns the time on the site's clock, without a zone."""
        return now.astimezone(self.zone).replace(tzinfo=None)

    def governing_entries(self, transaction: Transaction, keys: list[str], now: datetime) -> dict[str, Registration]:
        """Returns the registration, visitor pass or block of each vehicle that these folded texts may be, by plate."""
        load = partial(fitting_registrations, transaction, keys)
        registered = self.cache.find(registry_revision(transaction), keys, load) if self.cache else load()
        return governing_by_plate(registered, passes_and_blocks(transaction, keys), self.wall_clock(now))

    def _density(self, transaction: Transaction, fits: dict[str, float]) -> float:
        """Returns the registry's density around the likeliest plate. Most reads are too clear for it to matter."""
        best = max(fits, key=fits.__getitem__, default=None)
        if best is None or not depends_on_density(fits[best]):
            return 0
        current, (revision, size) = registry_revision(transaction), self._registry_size
        if revision != current:
            size = count_registrations(transaction)
            self._registry_size = current, size
        return density(size, folded(best), count_registrations(transaction, neighbours(folded(best))))

    def load(self, transaction: Transaction, plate: PlateRead | None, now: datetime) -> PolicyContext:
        """Returns the context for every plate that this read might be."""
        current, keys = examples.heads_revision(transaction), sorted(plate.candidates if plate else ())
        wall_clock = self.wall_clock(now)
        revision, enrolled = self._enrolled
        if revision != current:
            enrolled = examples.enrolled_classes(transaction)
            self._enrolled = current, enrolled
        if plate is None:
            return PolicyContext(wall_clock, {}, enrolled)
        registry = self.governing_entries(transaction, keys, now)
        groups = all_settings(transaction, Group) if any(entry.group for entry in registry.values()) else {}
        on_site = plates_on_site(transaction, keys)
        return PolicyContext(
            wall_clock,
            registry,
            enrolled,
            groups={name_key(name): each for name, each in groups.items()},
            on_site=on_site,
            density=self._density(transaction, probabilities(plate, registry)),
        )
