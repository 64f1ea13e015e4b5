"""Faults under load, in the topology of docker-compose.yml with two gateways and two decision services."""

import json
import random
import signal
import socket
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import httpx
import numpy as np
import psutil
import psycopg
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families
from support.deployments import answers_from_now, load, since
from support.receivers import mqtt_listener
from support.servers import wait_until
from support.topology import SECRETS
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import InferenceServerException

KILLS = {"gateway": 15, "decision": 17, "redis": 8, "postgres": 6, "triton": 2, "models": 2}


def allowed(sent):
    return sent.answer.get("outcome") == "allow"


@pytest.fixture(autouse=True)
def left_in_order(replicated):
    yield
    replicated.wait_until_ready()


@pytest.fixture
def traffic(replicated, frames, broker):
    """Two lanes with barriers: at one a resident stands, and at the other cars come and go."""
    standing, busy = cameras = replicated.camera(), replicated.camera()
    for camera in cameras:
        barrier = {"kind": "mqtt", "url": f"{broker.url}/gates/{camera.name}"}
        replicated.admin.patch(f"/v1/gates/{camera.name}", json={"barrier": barrier}).raise_for_status()
    passing = [frames[story] for story in ("A resident", "A stranger", "Nobody", "A missing permit")]
    with mqtt_listener(broker) as pulses, load((standing, [frames["A resident"]]), (busy, passing), pause=0.25) as sent:
        answers_from_now(sent, 2, allowed)
        yield sent, pulses
    replicated.wait_until_ready()
    answered = {each.answer["id"]: each.answer for each in reversed(sent) if each.status == 200 and each.answer["id"]}
    stored = {key: replicated.admin.get(f"/v1/decisions/{key}").raise_for_status().json() for key in answered}
    assert {each.answer["id"] for each in sent if allowed(each)} <= {
        key for key in stored if stored[key]["outcome"] == "allow"
    }
    assert {each.status for each in sent} <= {200, 503, None}
    assert pulses and set(Counter(pulse["decision"] for pulse in pulses).values()) == {1}
    for pulse in pulses:
        assert replicated.admin.get(f"/v1/decisions/{pulse['decision']}").json()["outcome"] == "allow"


def test_fifty_kills_lose_no_decision_and_repeat_no_pulse(topology, traffic):
    (sent, _), rng = traffic, random.Random(7)
    victims = list(Counter(KILLS).elements())
    for name in rng.sample(victims, len(victims)):
        server = rng.choice(topology.servers[name])
        time.sleep(rng.uniform(0, 0.2))
        server.kill()
        server.start()
    assert len(victims) == 50
    answers_from_now(sent, 2, allowed)


@contextmanager
def frozen(server):
    processes = [parent := psutil.Process(server.process.pid), *parent.children(recursive=True)]
    for process in processes:
        process.suspend()
    try:
        yield
    finally:
        for process in processes:
            process.resume()


@pytest.mark.parametrize("fault", ["down", "hanging", "flushed", "back with old data"])
def test_a_block_holds_whatever_redis_does(topology, replicated, traffic, fault):
    (sent, _), (server,) = traffic, topology.servers["redis"]
    cache = redis.from_url(topology.environment("decision")["GATEPOST_REDIS_URL"])
    wait_until(lambda: cache.keys("*KX21MRT*"))
    old = {key: cache.dump(key) for key in cache.scan_iter()}

    def block(status):
        replicated.admin.patch("/v1/registrations/KX21MRT", json={"status": status}).raise_for_status()

    with ExitStack() as outage:
        outage.callback(block, "active")
        with {"hanging": frozen(server), "flushed": ExitStack()}.get(fault) or server.stopped():
            if fault == "flushed":
                cache.flushall()
            assert all(each.status == 200 for each in answers_from_now(sent, 2, allowed))
            block("blocked")
            acknowledged = time.monotonic()
            answers_from_now(sent, 3)
        for key, value in old.items() if fault == "back with old data" else ():
            cache.restore(key, 0, value, replace=True)
        cache.config_resetstat()
        wait_until(lambda: cache.info("stats")["keyspace_hits"] >= 2)
        assert all(each.status == 200 and not allowed(each) for each in since(sent, acknowledged))


@pytest.mark.parametrize("fault", ["down", "hanging"])
def test_without_triton_a_guard_gets_the_picture_and_it_recovers_alone(topology, replicated, traffic, fault):
    (sent, _), (triton,) = traffic, topology.servers["triton"]
    with triton.killed() if fault == "down" else frozen(triton):
        during = [each.answer for each in answers_from_now(sent, 8)]
        # An empty lane that has not changed needs no model.
        judged = [each for each in during if each["outcome"] != "none"]
        assert {(each["outcome"], *each["reasons"]) for each in judged} == {("review", "model_unavailable")}
        assert replicated.admin.get(f"/v1/decisions/{judged[-1]['id']}/picture").is_success
        gateway = replicated.gateways[0]
        assert [httpx.get(gateway + path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    answers_from_now(sent, 2, allowed)


@pytest.mark.parametrize("fault", ["down", "hanging"])
def test_without_the_database_nothing_opens_and_it_recovers_alone(topology, traffic, fault):
    (sent, pulses), (postgres,) = traffic, topology.servers["postgres"]
    with postgres.stopped() if fault == "down" else frozen(postgres):
        during = answers_from_now(sent, 1)
        opened = len(pulses)
        during += answers_from_now(sent, 1)
        assert {(each.status, each.answer["retry-after"]) for each in during} == {(503, "1")} and len(pulses) == opened
    answers_from_now(sent, 2, allowed)


def test_sigterm_lets_a_frame_that_is_still_arriving_finish(topology, replicated, frames, traffic):
    camera, gateway, picture = replicated.camera(), topology.servers["gateway"][0], frames["A resident"].read_bytes()

    def in_two_halves():
        yield picture[:1000]
        time.sleep(0.5)
        gateway.signal(signal.SIGTERM)
        wait_until(lambda: socket.socket().connect_ex((gateway.url, urlsplit(replicated.gateways[0]).port)))
        yield picture[1000:]

    try:
        assert camera.clients[0].post(camera.route, content=in_two_halves()).json()["outcome"] == "allow"
        assert gateway.process.wait(30) == 0
    finally:
        gateway.stop()
        gateway.start()


def test_sigterm_lets_a_decision_that_is_being_made_finish(topology, replicated, frames):
    camera, env, services = replicated.camera(), topology.environment("decision"), topology.servers["decision"]
    with (
        ThreadPoolExecutor() as pool,
        psycopg.connect(env["GATEPOST_DATABASE_URL"], password=env["PGPASSWORD"]) as lock,
    ):
        lock.execute("SELECT FROM camera WHERE name = %s FOR UPDATE", [camera.name])
        answer = pool.submit(camera.send, frames["A resident"])
        wait_until(lambda: lock.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone())
        for service in services:
            service.signal(signal.SIGTERM)
        time.sleep(1)
    try:
        assert answer.result()["outcome"] == "allow" and [each.process.wait(30) for each in services] == [0, 0]
    finally:
        for service in services:
            service.stop()
            service.start()
    assert replicated.admin.get(f"/v1/decisions/{answer.result()['id']}").is_success


def counted(address, name, **labels):
    families = text_string_to_metric_families(httpx.get(f"http://{address}:9100/metrics").text)
    samples = (sample for family in families for sample in family.samples if sample.name == name)
    return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())


def test_one_gateways_calls_spread_over_the_decision_services_and_are_counted(topology, replicated, frames):
    camera, gateway = replicated.camera(), topology.addresses["gateway"][0]

    def both_have_decided():
        for _ in range(3):
            camera.clients[0].post(camera.route, content=frames["A stranger"].read_bytes()).raise_for_status()
        return all(
            counted(each, "gatepost_decide_calls_total", camera=camera.name) for each in topology.addresses["decision"]
        )

    wait_until(both_have_decided, 20)
    assert counted(gateway, "gatepost_frames_total", camera=camera.name, outcome="deny") >= 3
    for stage in ("decode", "vehicle_detector", "plate_reader", "decide"):
        assert counted(gateway, "gatepost_stage_seconds_count", stage=stage)


def test_triton_answers_only_with_the_service_token(topology):
    images = InferInput("images", [1, 48, 128, 1], "UINT8").set_data_from_numpy(np.zeros((1, 48, 128, 1), np.uint8))
    with (
        InferenceServerClient(topology.environment("gateway")["GATEPOST_TRITON_URL"]) as client,
        pytest.raises(InferenceServerException, match="restricted"),
    ):
        client.infer("plate_reader", [images])
    assert httpx.post(f"http://{topology.addresses['triton'][0]}:8000/v2/models/plate_reader/infer").status_code == 403


def test_logs_are_json_with_one_request_id_and_no_plate_or_secret(topology, replicated, frames):
    camera = replicated.camera()
    request = camera.post(frames["A resident"].read_bytes(), params={"token": camera.key}).headers["x-request-id"]
    replicated.admin.delete("/v1/on-site/KX21MRT")
    replicated.admin.get("/v1/registrations/WJ73NXE")
    logs = {name: "".join(each.log.read_text() for each in topology.servers[name]) for name in topology.servers}
    for name in ("gateway", "decision"):
        assert request in {json.loads(line).get("request_id") for line in logs[name].splitlines()}
    for name, text in logs.items():
        assert [each for each in ("KX21MRT", "WJ73NXE", "gp_", *SECRETS.values()) if each in text] == [], name
