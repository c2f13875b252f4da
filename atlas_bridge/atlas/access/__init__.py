"""How the client reaches a server and logs in."""
