"""The Prometheus metrics. No label holds a plate."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics, start_http_server

from gatepost.platform.errors import UserError

disable_created_metrics()  # type: ignore[no-untyped-call]
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5)

STAGE = Histogram("gatepost_stage_seconds", "Each stage of a frame, a model being one.", ["stage"], buckets=_SECONDS)
FRAME = Histogram("gatepost_frame_seconds", "From a frame's first byte to its answer.", ["camera"], buckets=_SECONDS)
FRAMES = Counter("gatepost_frames", "Frames answered, by outcome.", ["camera", "outcome"])
ANALYSES = Counter("gatepost_looks", "Frames by the work done: full, glance or unchanged.", ["camera", "depth"])
SHED = Counter("gatepost_frames_shed", "Frames refused under load.", ["camera", "cause"])
WAITING = Gauge("gatepost_frames_waiting", "Frames that are arriving, queued or being judged.", ["camera"])
MODEL_FAILURES = Counter("gatepost_model_failures", "Calls that a model did not answer.", ["model"])
DECIDED = Counter("gatepost_decide_calls", "Frames that this decision service judged.", ["camera", "outcome"])
PULSES = Counter("gatepost_pulses", "Commands to a barrier.", ["gate", "result"])
ALARMS = Gauge("gatepost_alarms_open", "The alarms that are open at the whole site.", ["kind"])
NOTIFICATIONS = Counter("gatepost_notifications", "Notifications to people.", ["channel", "result"])
OUTAGES = Counter("gatepost_dependency_failures", "Failed calls to the database or Redis.", ["dependency"])
RESPONSES = Counter("gatepost_http_responses", "HTTP responses.", ["route", "status"])


def serve_metrics(host: str, port: int) -> None:
    """Serves the metrics on a port of their own, which needs no key or database, and is never published."""
    try:
        start_http_server(port, host)
    except OSError as error:
        raise UserError(f"Cannot listen on {host}:{port} for metrics: {error.strerror}") from error
