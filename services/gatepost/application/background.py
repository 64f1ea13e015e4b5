"""The decision service's work that no request waits for. Any number of replicas may do it at once."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from gatepost.application.guards import report_unanswered
from gatepost.application.service import DecisionService
from gatepost.outputs.pulses import claim_pulses, deliver_pulse
from gatepost.outputs.webhooks import deliver_next, webhooks_due
from gatepost.platform.errors import Unavailable
from gatepost.storage.retention import forget_old

log = logging.getLogger(__name__)
DATABASE_REST_SECONDS = 1


def _survived(job: Callable[[], object]) -> bool:
    try:
        job()
    except Unavailable:
        return False
    except Exception:
        log.exception("Background work failed")
        return False
    return True


def _start(job: Callable[[], object], daemon: bool = True) -> threading.Thread:
    thread = threading.Thread(target=_survived, args=[job], daemon=daemon)
    thread.start()
    return thread


class Background:
    """Each pulse and each webhook has a thread of its own, so a slow receiver holds up nothing else."""

    def __init__(self, service: DecisionService, retrain: Callable[[], object]) -> None:
        self._service, self._retrain, self._stopping = service, retrain, threading.Event()
        self._senders: dict[str, threading.Thread] = {}

    def _repeat(self, job: Callable[[], object], seconds: float, wake: threading.Event) -> None:
        while not self._stopping.is_set():
            wake.wait(seconds if _survived(job) else max(seconds, DATABASE_REST_SECONDS))

    def _send_pulses(self) -> None:
        self._service.pulse_queued.clear()
        for pulse in claim_pulses(self._service):
            _start(partial(deliver_pulse, self._service, pulse), daemon=False)

    def _send_webhooks(self) -> None:
        for name in webhooks_due(self._service):
            if name not in self._senders or not self._senders[name].is_alive():
                self._senders[name] = _start(partial(self._drain, name))

    def _drain(self, webhook: str) -> None:
        while not self._stopping.is_set() and deliver_next(self._service, webhook):
            pass

    def _report_unanswered(self) -> None:
        with self._service.database.transaction() as session:
            report_unanswered(session, self._service.clock())

    def _forget_old(self) -> None:
        forget_old(self._service.database, self._service.settings, self._service.clock())

    @contextmanager
    def running(self) -> Iterator[None]:
        jobs = [
            (self._send_pulses, 0.5, self._service.pulse_queued),
            (self._send_webhooks, 0.5, self._stopping),
            (self._service.end_silent_passages, 2, self._stopping),
            (self._report_unanswered, 5, self._stopping),
            (self._forget_old, 60, self._stopping),
            (self._retrain, 10, self._stopping),
        ]
        threads = [threading.Thread(target=self._repeat, args=job, daemon=True) for job in jobs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            self._stopping.set()
            self._service.pulse_queued.set()
            for thread in threads:
                thread.join(5)
