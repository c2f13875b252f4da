"""What stands before an Atlas in a company: TLS, another login, a path prefix, and a state of high availability."""

import json
import traceback
from base64 import b64encode
from email.message import Message

import pytest

from atlas_bridge.atlas.client import AtlasClient
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.errors import BridgeError
from tests.atlas_double.loopback import LoopbackServer, Reply, Request

SECRET = "pl4nted-s3cret"
TYPES = "/v2/types/typedef/name/DataSet"


class Gateway(LoopbackServer):
    """Passes to the double, as its admin, the requests whose Authorization header it `accepts`."""

    def __init__(self, double, accepts=lambda header: True, *, tls=None, prefix=""):
        self.double, self.accepts, self.tls, self.prefix = double, accepts, tls, prefix
        self.state, self.active = "ACTIVE", None
        self.refusal = Reply(401)
        self.logins = []

    def answer(self, request):
        if not request.target.startswith(f"{self.prefix}/api/atlas/"):
            return Reply(404)
        target = request.target.removeprefix(self.prefix)
        if target.endswith("/admin/status") and not self.prefix:  # Knox wants a login even for this
            return Reply(200, json.dumps({"Status": self.state}).encode())
        self.logins.append(header := request.headers.get("Authorization", ""))
        if not self.accepts(header):
            return self.refusal
        if self.state != "ACTIVE" and not target.endswith("/admin/version"):
            if not self.active:
                return Reply(503)
            return Reply(302 if request.method == "GET" else 307, headers=[("Location", self.active + target)])
        headers = Message()
        headers["Authorization"] = basic("admin", "admin")
        headers["Content-Type"] = "application/json"
        return self.double.answer(Request(request.method, target, headers, request.content))


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()


def connect(url, **settings):
    return AtlasClient(AtlasSettings(url, **settings))


def works(client):
    return client.call("GET", TYPES)["name"] == "DataSet"


def route(url, **settings):
    with connect(url, **settings) as client:
        assert works(client)
        return client.route()


def failure(url, **settings):
    with pytest.raises(BridgeError) as caught:
        route(url, **settings)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)
