"""Clients of a running site: HTTP with a key, and `gatepost watch`."""

import os
import subprocess

import httpx

from support.servers import GATEPOST, gatepost


class Client(httpx.Client):
    def __init__(self, url, key, camera="gate"):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60)
        self.route = f"/v1/cameras/{camera}/frames"

    def send_frame(self, path):
        return self.post(self.route, content=path.read_bytes()).raise_for_status().json()

    def decisions(self, **filters):
        return self.get("/v1/decisions", params=filters).raise_for_status().json()


def new_key(name, role, data, env=None):
    return gatepost("keys", "create", name, "--role", role, data=data, env=env).stdout.strip()


def assert_problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status and response.json()["detail"]


def watching(source, client, **options):
    command = [GATEPOST, "watch", source, "--camera", client.name, "--gateway", str(client.base_url)]
    env = os.environ | {"GATEPOST_CAMERA_KEY": client.key}
    return subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
