"""Registrations cached in Redis, under the registry's revision so that no entry can be stale."""

import logging
import time
from collections.abc import Callable, Sequence
from uuid import UUID

from pydantic import TypeAdapter, ValidationError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from gatepost.domain.rules.context import Registration
from gatepost.platform import metrics
from gatepost.platform.errors import UserError
from gatepost.storage.database import BATCH_ROWS, batches

log = logging.getLogger(__name__)
Found = dict[str, Registration]
_FOUND = TypeAdapter(Found)
TTL_SECONDS = 24 * 3600
"""How long Redis keeps an entry. Chosen by judgement."""
TIMEOUT_SECONDS = 0.2
"""How long a frame waits for Redis. Chosen by judgement."""
BACKOFF_SECONDS = 5
"""How long Redis is left alone after it has failed. Chosen by judgement."""


class RegistrationCache:
    """A read-through cache of registrations in Redis."""

    def __init__(self, url: str) -> None:
        try:
            self._redis = Redis.from_url(
                url, socket_timeout=TIMEOUT_SECONDS, socket_connect_timeout=TIMEOUT_SECONDS, retry=Retry(NoBackoff(), 1)
            )
        except ValueError:
            raise UserError("GATEPOST_REDIS_URL is not a URL such as redis://host:6379/0") from None
        self._retry_at = 0.0

    def forget_all(self) -> None:
        """Deletes every entry. Any of them may mention an erased plate, and an erasure outdates them all."""
        try:
            for keys in batches(self._redis.scan_iter("gatepost:registrations:*", count=BATCH_ROWS)):
                self._redis.delete(*keys)
        except RedisError:
            log.warning("Redis failed, so its entries for an erased plate stay until they expire, within a day")

    def find(self, revision: UUID, match_keys: Sequence[str], load: Callable[[], Found]) -> Found:
        """Returns the match keys' registrations from Redis, or from `load` if Redis lacks them or is down."""
        if time.monotonic() < self._retry_at:
            return load()
        key = f"gatepost:registrations:{revision}:fitting:{','.join(match_keys)}"
        try:
            if cached := self._redis.get(key):
                return _FOUND.validate_json(cached)
            found = load()
            self._redis.set(key, _FOUND.dump_json(found), ex=TTL_SECONDS)
        except (RedisError, ValidationError) as error:
            log.warning("Redis failed, so registrations come from the database: %s", type(error).__name__)
            metrics.OUTAGES.labels("redis").inc()
            self._retry_at = time.monotonic() + BACKOFF_SECONDS
            return load()
        return found
