"""Too many frames, hostile bodies and a full disk, against the embedded server while honest frames go on."""

import io
import resource
import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil
import pytest
from PIL import Image
from support.clients import new_key
from support.deployments import Deployment, answers_from_now, load
from support.servers import gatepost_server, wait_until

MEMORY_CAP = 1_000_000_000
ENTITIES = "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))
XML_BOMB = f'<!DOCTYPE a [<!ENTITY e0 "lol">{ENTITIES}]><EventNotificationAlert>&e10;</EventNotificationAlert>'


@pytest.fixture(scope="module")
def served(taught_site, tmp_path_factory):
    data = shutil.copytree(taught_site, tmp_path_factory.mktemp("overload") / "site")
    # The first retraining loads its libraries, once, which would pass for growth under load.
    with gatepost_server(
        "serve", data=data, env={"GATEPOST_LEARN_EVERY_HOURS": "0"}, stderr=subprocess.DEVNULL
    ) as server:
        deployment = Deployment([server.url], [server.url], new_key("manager", "admin", data))
        deployment.process = psutil.Process(server.process.pid)
        yield deployment
        with open(f"/proc/{server.process.pid}/status") as status:  # noqa: PTH123
            assert int(next(line for line in status if line.startswith("VmHWM")).split()[1]) * 1024 < MEMORY_CAP


@pytest.fixture
def honest(served, frames):
    with load((served.camera(), [frames["A resident"]]), pause=0.2) as sent:
        yield sent
        answers_from_now(sent, 2)
    assert {each.answer.get("outcome") for each in sent} == {"allow"}


def test_a_noisy_camera_is_shed_starves_no_other_and_leaves_memory_flat(served, frames, honest):
    noisy, memory = served.camera(), []
    with load(*[(noisy, [frames["A stranger"], frames["A missing permit"]])] * 40, pause=0.08) as sent:
        for _ in range(3):
            answers_from_now(sent, 40, lambda each: each.status == 200)
            memory.append(served.process.memory_info().rss)
    shed = [each for each in sent if each.status != 200]
    assert len(shed) > 3 * (len(sent) - len(shed))
    assert {each.status for each in shed} <= {429, 503} and all(each.answer["retry-after"] for each in shed)
    assert memory[-1] < memory[0] + 50_000_000


def test_frames_that_go_stale_in_the_queue_are_shed(served, frames):
    cameras = [served.camera() for _ in range(12)]
    with load(*[(camera, [frames["A stranger"], frames["A missing permit"]]) for camera in cameras] * 14) as sent:
        wait_until(lambda: any(each.status == 503 for each in sent))
    assert {each.status for each in sent} == {200, 503}
    assert len({each.answer["camera"] for each in sent if each.status == 200}) == len(cameras)


def flat(side, kind="PNG"):
    buffer = io.BytesIO()
    Image.new("L", (side, side)).save(buffer, kind)
    return buffer.getvalue()


def test_bombs_are_refused_or_taken_one_at_a_time(served, honest):
    camera = served.camera()
    assert camera.post(XML_BOMB, headers={"Content-Type": "application/xml"}).status_code == 415
    assert [camera.post(each).status_code for each in (flat(7000), flat(9000, "JPEG"))] == [413] * 2
    assert camera.post(b'{"a":' * 30_000).status_code == 415
    for nested in (b"[" * 5_000_000, b"[" + b"{}," * 6_000_000 + b"{}]"):
        assert camera.clients[0].post("/NotificationInfo/TollgateInfo", content=nested).status_code in {200, 413}
    deep = served.admin.patch("/v1/gates/deep", content=b'{"a":' * 15_000, headers={"Content-Type": "application/json"})
    assert deep.status_code in {400, 422}
    largest, cameras = flat(7000, "JPEG"), [served.camera() for _ in range(6)]
    with ThreadPoolExecutor(len(cameras)) as pool:
        assert {each.status_code for each in pool.map(lambda each: each.post(largest), cameras)} <= {200, 503}


def test_slow_uploads_are_cut_off(served, honest):
    camera, address = served.camera(), urlsplit(served.gateways[0])
    head = f"POST {camera.route} HTTP/1.1\r\nHost: gate\r\nAuthorization: Bearer {camera.key}\r\n".encode()
    with ExitStack() as sockets:
        endless_headers, *bodies = (
            sockets.enter_context(socket.create_connection((address.hostname, address.port), 25)) for _ in range(21)
        )
        endless_headers.sendall(head)
        for body in bodies:
            body.sendall(head + b"Content-Length: 1000000\r\n\r\n\xff\xd8")
        time.sleep(2)
        bodies[0].sendall(b"a trickle")
        assert sorted(body.recv(12)[9:] for body in bodies) == [b"408"] * 16 + [b"429"] * 4
        assert endless_headers.recv(1) == b""


def test_a_full_disk_opens_nothing_unrecorded_and_it_recovers_alone(served, frames, device):
    camera, limit = served.camera(), served.process.rlimit(resource.RLIMIT_FSIZE)
    barrier = {"kind": "http", "url": device.url}
    served.admin.patch(f"/v1/gates/{camera.name}", json={"barrier": barrier}).raise_for_status()
    served.process.rlimit(resource.RLIMIT_FSIZE, (0, limit[1]))  # No file can be written to.
    with load((camera, [frames["A resident"]])) as sent:
        try:
            during = answers_from_now(sent, 4)
            assert {(each.status, each.answer["retry-after"]) for each in during} == {
                (503, "1")
            } and not device.requests
        finally:
            served.process.rlimit(resource.RLIMIT_FSIZE, limit)
        wait_until(lambda: device.requests)
    assert (
        len(served.admin.get("/v1/decisions", params={"camera": camera.name}).json()["items"])
        == len(device.requests)
        == 1
    )
