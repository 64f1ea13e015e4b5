"""Clients of a running site: HTTP with a key, and `gatepost watch`."""

import os
import subprocess
from contextlib import closing
from unittest.mock import patch

import httpx

from gatepost.application.keys import create_key
from gatepost.application.site import Site
from gatepost.domain.access import Role
from gatepost.domain.audit import COMMAND_LINE
from gatepost.platform.settings import load_settings
from support.servers import GATEPOST, TLS


class Client(httpx.Client):
    def __init__(self, url, key, camera="gate"):
        super().__init__(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=60, verify=TLS)
        self.route = f"/v1/cameras/{camera}/frames"

    def send_frame(self, path):
        return self.post(self.route, content=path.read_bytes()).raise_for_status().json()

    def decisions(self, **filters):
        return self.get("/v1/decisions", params=filters).raise_for_status().json()


def new_key(name, role, data, env=None):
    """Does what `gatepost keys create` does, without the second that a new process takes."""
    with patch.dict(os.environ, env or {}):
        site = Site(load_settings(data))
    with closing(site.database):
        return create_key(site, name, Role(role), COMMAND_LINE)


def as_replied(decision):
    """A stored decision, without what only staff are told."""
    return {name: value for name, value in decision.items() if name not in ("holder", "holder_id")}


def assert_problem(response, status):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    assert response.json()["status"] == status and response.json()["detail"]


def watching(source, client, **options):
    command = [GATEPOST, "watch", source, "--camera", client.name, "--gateway", str(client.base_url)]
    env = os.environ | {"GATEPOST_CAMERA_KEY": client.key}
    return subprocess.Popen(command, env=env, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
