"""Which of the servers of a highly available Atlas to talk to."""

from urllib.parse import urlsplit

import requests

from atlas_bridge.atlas.access.network import CONNECT_SECONDS, Network
from atlas_bridge.atlas.settings import AtlasSettings

_ACTIVE, _UNKNOWN, _PASSIVE, _DOWN = range(4)  # best first


class Servers:
    def __init__(self, settings: AtlasSettings, network: Network) -> None:
        self._order = list(settings.servers)
        self._network = network
        self._timeout = min(CONNECT_SECONDS, settings.timeout)
        self._is_chosen = False
        self.current = self._order[0]

    def choose(self) -> str:
        """The server in use, until it fails. A passive one answers some calls, so each is asked for its state."""
        if not self._is_chosen and len(self._order) > 1:
            states = {}
            for server in self._order:
                states[server] = self._state(server)
                if states[server] == _ACTIVE:
                    break
            self.current = min(states, key=states.__getitem__)
        self._is_chosen = True
        return self.current

    def give_up(self) -> None:
        """The server in use has failed. It is the last to be tried next."""
        self._order.sort(key=lambda server: server == self.current)
        self._is_chosen = False

    def follow(self, location: str) -> bool:
        """Change to the listed server that a redirect means, if there is one. Its address is ours, not the reply's."""
        others = [server for server in self._order if server != self.current]
        named = next((server for server in others if _is_below(location, server)), None)
        # Atlas names the active server as its own settings do, which may not be as ours do.
        if found := named or next((server for server in others if self._state(server) == _ACTIVE), None):
            self.current = found
        return found is not None

    def _state(self, server: str) -> int:
        try:
            response = self._network.send(server, "GET", "/admin/status", timeout=self._timeout)
        except requests.RequestException:
            return _DOWN
        try:
            return _ACTIVE if response.json()["Status"] == "ACTIVE" else _PASSIVE
        except (ValueError, LookupError, TypeError):  # a gateway tells nothing without a login
            return _DOWN if response.status_code >= 500 else _UNKNOWN


def _is_below(location: str, server: str) -> bool:
    try:
        there, ours = urlsplit(location), urlsplit(server)
        usual = 443 if ours.scheme == "https" else 80
        same = (there.scheme, there.hostname, there.port or usual) == (ours.scheme, ours.hostname, ours.port or usual)
    except ValueError:
        return False
    return same and there.path.startswith(f"{ours.path}/api/atlas/")
