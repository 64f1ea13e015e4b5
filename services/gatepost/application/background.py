"""The decision service's work that no request waits for. Any number of replicas may do it at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from gatepost.application.guards import report_unanswered
from gatepost.application.passages import end_silent_passages
from gatepost.application.pulses import claim_pulses, deliver_pulse
from gatepost.application.retention import forget_old
from gatepost.application.site import Site
from gatepost.application.webhooks import deliver_next, webhooks_due
from gatepost.application.whitening import refit_whitenings
from gatepost.platform.errors import Unavailable

log = logging.getLogger(__name__)
RETRY_SECONDS = 1
"""The shortest wait after a job has failed. Chosen by judgement, like the intervals below."""
OUTBOX_POLL_SECONDS = 0.5
"""How often the queues of pulses and webhook messages are read."""
PASSAGE_POLL_SECONDS = 2
"""How often passages are checked for having timed out."""
REVIEW_POLL_SECONDS = 5
"""How often reviews are checked for being unanswered."""
RETRAIN_POLL_SECONDS = 10
"""How often the heads are checked for being due to be retrained."""
RETENTION_POLL_SECONDS = 60
"""How often old records are deleted."""
STOP_SECONDS = 5
"""How long a stopping server waits for each job to finish."""


def _try(job: Callable[[], object]) -> bool:
    """Runs a job and returns whether it succeeded. An unexpected error is logged."""
    try:
        job()
    except Unavailable:
        return False
    except Exception:
        log.exception("Background work failed")
        return False
    return True


def _start(job: Callable[[], object], daemon: bool = True) -> threading.Thread:
    thread = threading.Thread(target=_try, args=[job], daemon=daemon)
    thread.start()
    return thread


class Background:
    """Runs the periodic use cases. Each pulse and each webhook gets its own thread, so a slow one delays no other."""

    def __init__(self, site: Site, retrain: Callable[[], object]) -> None:
        self._site, self._retrain, self._stopping = site, retrain, threading.Event()
        self._senders: dict[str, threading.Thread] = {}

    def _repeat(self, job: Callable[[], object], seconds: float, wake: threading.Event) -> None:
        while not self._stopping.is_set():
            wake.wait(seconds if _try(job) else max(seconds, RETRY_SECONDS))

    def _send_pulses(self) -> None:
        self._site.pulse_queued.clear()
        for pulse in claim_pulses(self._site):
            _start(partial(deliver_pulse, self._site, pulse), daemon=False)

    def _send_webhooks(self) -> None:
        for name in webhooks_due(self._site):
            if name not in self._senders or not self._senders[name].is_alive():
                self._senders[name] = _start(partial(self._drain, name))

    def _drain(self, webhook: str) -> None:
        while not self._stopping.is_set() and deliver_next(self._site, webhook):
            pass

    @contextmanager
    def running(self) -> Iterator[None]:
        """Keeps the jobs running until the block ends."""
        jobs = [
            (self._send_pulses, OUTBOX_POLL_SECONDS, self._site.pulse_queued),
            (self._send_webhooks, OUTBOX_POLL_SECONDS, self._stopping),
            (partial(end_silent_passages, self._site), PASSAGE_POLL_SECONDS, self._stopping),
            (partial(report_unanswered, self._site), REVIEW_POLL_SECONDS, self._stopping),
            (partial(forget_old, self._site), RETENTION_POLL_SECONDS, self._stopping),
            (partial(refit_whitenings, self._site), RETRAIN_POLL_SECONDS, self._stopping),
            (self._retrain, RETRAIN_POLL_SECONDS, self._stopping),
        ]
        threads = [threading.Thread(target=self._repeat, args=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._site.pulse_queued.set()
            for thread in threads:
                thread.join(STOP_SECONDS)
