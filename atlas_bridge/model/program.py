"""Which command this process is, for those that find it in their way. Never its arguments, which could hold secrets."""

name = "another program"


def introduce(command: str) -> None:
    global name
    name = f"atlas-bridge {command}"
