"""The Kerberos login (SPNEGO), from the ticket cache or a keytab."""

import os
from base64 import b64encode
from hashlib import sha256
from importlib import import_module
from urllib.parse import urlsplit

from atlas_bridge.atlas.access.logins import Login
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.model.errors import BridgeError

_SPNEGO = "1.3.6.1.5.5.2"


class Kerberos(Login):
    name = "Kerberos"
    fix = (
        "Check that Atlas has Kerberos turned on, that the address has the host name of its HTTP/ principal, "
        "and that the clocks agree"
    )

    def __init__(self, settings: AtlasSettings) -> None:
        try:
            self._gssapi = import_module("gssapi")
        except ImportError:
            raise BridgeError("Kerberos needs gssapi. Install it with: pip install 'atlas-bridge[kerberos]'") from None
        self._principal = settings.principal
        self._store = None
        if keytab := settings.keytab:
            if not os.access(keytab, os.R_OK):
                raise BridgeError(f"The keytab {keytab} does not exist or cannot be read. Correct atlas.keytab.")
            # A cache of our own, so that the user's tickets are neither used nor replaced.
            cache = sha256(repr((os.path.abspath(keytab), self._principal)).encode()).hexdigest()
            self._store = {"client_keytab": f"FILE:{keytab}", "ccache": f"MEMORY:{cache}"}

    def header(self, server: str) -> str:
        """A new token each time, as a server refuses one that it has seen. Tickets are cached and renewed."""
        gssapi, host = self._gssapi, urlsplit(server).hostname
        fix = (
            "Check atlas.keytab and atlas.principal (`klist -k`)" if self._store else "Run `kinit`, or set atlas.keytab"
        )
        try:
            name = gssapi.Name(self._principal, gssapi.NameType.kerberos_principal) if self._principal else None
            ours = gssapi.Credentials(name=name, usage="initiate", store=self._store, mechs=[gssapi.MechType.kerberos])
            self.name = f"Kerberos as {ours.name}"
            fix = f"Use the host name of Atlas's principal, if that is not HTTP/{host}, renew an expired ticket"
            context = gssapi.SecurityContext(
                name=gssapi.Name(f"HTTP@{host}", gssapi.NameType.hostbased_service),
                creds=gssapi.Credentials(name=name, usage="initiate", store=self._store),
                mech=gssapi.OID.from_int_seq(_SPNEGO),
                flags=gssapi.RequirementFlag.integrity,  # and no delegation: Atlas cannot act as us
                usage="initiate",
            )
            return "Negotiate " + b64encode(context.step()).decode()
        except gssapi.exceptions.GSSError as error:
            cause = " ".join(error.get_all_statuses(error.min_code or error.maj_code, not error.min_code))
            raise BridgeError(
                f"Kerberos gives no ticket for {server}: {cause}. {fix}, and check the realm and KDC in krb5.conf."
            ) from None
