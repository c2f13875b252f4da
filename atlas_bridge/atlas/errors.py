"""The ways in which a call to Atlas fails, told apart by what the caller can do next."""

from atlas_bridge.model.errors import BridgeError

NO_SUCH_GUID = "ATLAS-404-00-005"
NO_SUCH_REFERENCE = "ATLAS-404-00-00A"
TYPE_EXISTS = "ATLAS-409-00-001"
RELATIONSHIP_EXISTS = "ATLAS-409-00-004"
TYPES_LOCKED = "ATLAS-500-00-005"


class Unavailable(BridgeError):
    """A fault that may pass: no connection, a proxy's error, fail-over, throttling."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class TimedOut(Unavailable):
    """No reply came in time. Atlas may still do the work."""


class LoginFailed(BridgeError):
    """Atlas, or a gateway before it, did not take the login."""


class Forbidden(BridgeError):
    """The user lacks a right."""


class Refused(BridgeError):
    """Atlas did not take the request. Without a code, it may be a lock conflict as well as bad data."""

    def __init__(self, url: str, reason: str, code: str | None = None) -> None:
        super().__init__(f"Atlas at {url} refused a request: {reason}")
        self.reason = reason
        self.code = code
