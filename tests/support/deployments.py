"""A running Gatepost, known only by its base URLs and an admin's key."""

import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from uuid import uuid4

import httpx

from gatepost.demo.site import DESIGN
from support.servers import TLS, wait_until


class Deployment:
    def __init__(self, gateways, consoles, admin_key):
        self.gateways, self.consoles = gateways, consoles
        self.admins = [self.client(url, admin_key) for url in consoles]
        self.admin = self.admins[0]

    @staticmethod
    def client(url, key):
        return httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=120, verify=TLS)

    def key(self, name, role):
        return self.admin.post("/v1/keys", json={"name": name, "role": role}).raise_for_status().json()["secret"]

    def camera(self):
        return Camera(self, name := f"camera-{uuid4().hex[:8]}", self.key(name, "camera"))

    def set_up(self, site_files):
        art, _, registry = site_files
        self.admin.post("/v1/permits", params={"name": DESIGN}, content=art.read_bytes()).raise_for_status()
        self.admin.post("/v1/imports?apply=true", content=registry.read_bytes()).raise_for_status()
        return self

    def wait_until_ready(self):
        for url in self.gateways + self.consoles:
            wait_until(lambda url=url: httpx.get(f"{url}/readyz", verify=TLS).is_success)


class Camera:
    """Sends to each gateway in turn."""

    def __init__(self, deployment, name, key):
        self.name, self.key, self.route = name, key, f"/v1/cameras/{name}/frames"
        self.clients, self._sent = [deployment.client(url, key) for url in deployment.gateways], 0

    def post(self, content, **options):
        self._sent += 1
        return self.clients[self._sent % len(self.clients)].post(self.route, content=content, **options)

    def send(self, path):
        return self.post(path.read_bytes()).raise_for_status().json()


@dataclass
class Sent:
    began: float
    status: int | None
    """None if the connection broke."""
    answer: dict


@contextmanager
def load(*streams, pause=0.1):
    """Each stream is a camera and the pictures that it sends round and round. Yields what has been answered so far."""
    sent, done = [], threading.Event()

    def keep_sending(camera, paths):
        pictures = [path.read_bytes() for path in paths]
        while not done.is_set():
            for picture in pictures:
                began = time.monotonic()
                try:
                    response = camera.post(picture)
                    sent.append(Sent(began, response.status_code, response.json() | dict(response.headers)))
                except httpx.TransportError:
                    sent.append(Sent(began, None, {}))
                done.wait(pause)

    threads = [threading.Thread(target=keep_sending, args=stream) for stream in streams]
    for thread in threads:
        thread.start()
    try:
        yield sent
    finally:
        done.set()
        for thread in threads:
            thread.join()


def since(sent, moment):
    return [each for each in list(sent) if each.began > moment]


def answers_from_now(sent, count, wanted=lambda each: True):
    now = time.monotonic()
    wait_until(lambda: sum(map(wanted, since(sent, now))) >= count)
    return since(sent, now)
