"""Peak memory and CPU time of `mine` on a large log and on a tenth of it, beside only decoding the log's JSON.

Linux only. It needs about three times the log's size free in TMPDIR.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

TEAMS = 100
OPEN_SESSIONS = 50
DECODE = "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"
WORK = {
    30: ["select id, amount from raw_{t}.orders where id in ({ids}) and status = 's{n}'"],
    40: [
        "select c.country, sum(o.amount) from raw_{t}.orders o join raw_{t}.customers c on c.id = o.customer_id "
        "where o.day >= '{day}' and o.amount > {n} group by 1 order by 2 desc limit 100"
    ],
    10: ["select 1"],
    4: ["copy into raw_{t}.orders from 's3://landing/team_{t}/orders/dt={day}/'"],
    6: [
        "begin",
        "delete from mart_{t}.daily where day = '{day}'",
        "insert into mart_{t}.daily (day, revenue) select day, sum(amount) from raw_{t}.orders where day = '{day}' "
        "group by 1",
        "commit",
    ],
    3: [
        "create temp table spend as select customer_id, sum(amount) as total from raw_{t}.orders where id > {n} "
        "group by 1",
        "insert into mart_{t}.value (customer_id, total) select customer_id, total from spend",
    ],
}


def write_log(path: Path, size: int) -> int:
    """Snowflake's query history of a steady workload, ten statements a second. Returns the number of lines."""
    rng, start, sessions, count = random.Random(1), datetime(2026, 1, 1, tzinfo=UTC), [], 0
    with path.open("w") as log:
        while size > 0:
            count += 1
            now = start + timedelta(milliseconds=100 * count)
            while len(sessions) < OPEN_SESSIONS:
                values = {"t": rng.randrange(TEAMS), "n": rng.randrange(10**6), "day": now.date()}
                values["ids"] = ", ".join(str(rng.randrange(10**6)) for _ in range(rng.randint(1, 40)))
                script = WORK[rng.choices(list(WORK), list(WORK))[0]]
                sessions.append((rng.getrandbits(50), values["t"], [sql.format(**values) for sql in script]))
            session, team, script = sessions[index := rng.randrange(len(sessions))]
            record = {
                "QUERY_ID": f"{rng.getrandbits(128):032x}",
                "QUERY_TEXT": script.pop(0),
                "DATABASE_NAME": "DW",
                "SCHEMA_NAME": "PUBLIC",
                "SESSION_ID": session,
                "USER_NAME": f"TEAM_{team}",
                "EXECUTION_STATUS": "SUCCESS",
                "START_TIME": now.isoformat(timespec="milliseconds"),
                "TOTAL_ELAPSED_TIME": rng.randrange(5000),
            }
            if not script:
                del sessions[index]
            size -= log.write(json.dumps(record) + "\n")
    return count


def measure(*arguments: str | Path) -> tuple[float, float]:
    """CPU seconds, and the peak megabytes of a Python process and of its children, added up."""
    peaks: dict[str, int] = {}
    before = os.times()
    with subprocess.Popen([sys.executable, *arguments], stdout=sys.stderr) as process:
        while process.poll() is None:
            try:
                children = " ".join(map(Path.read_text, Path(f"/proc/{process.pid}/task").glob("*/children"))).split()
                for pid in (str(process.pid), *children):
                    peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
            except (OSError, IndexError):  # it has just ended
                pass
            time.sleep(0.05)
    if process.returncode:
        sys.exit(f"The command ended with status {process.returncode}.")
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4]), sum(peaks.values()) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=2048)
    megabytes = parser.parse_args().megabytes
    print("| Log | Lines | Peak memory | Times JSON's | CPU | Times JSON's |\n|---|---|---|---|---|---|")
    for size in (megabytes // 10, megabytes):
        with tempfile.TemporaryDirectory() as folder:
            log, config = Path(folder, "log.jsonl"), Path(folder, "atlas-bridge.yml")
            config.write_text("connections: {wh: {dialect: snowflake}}")
            lines = write_log(log, size << 20)
            peer_cpu, peer_memory = measure("-c", DECODE, log)
            cpu, memory = measure("-m", "atlas_bridge", "mine", log, "-c", config)
        figures = f"{memory:.0f} MB | {memory / peer_memory:.0f} | {cpu:.0f} s | {cpu / peer_cpu:.0f}"
        print(f"| {size:,} MiB | {lines:,} | {figures} |", flush=True)


if __name__ == "__main__":
    os.environ.pop("ATLAS_URL", None)
    main()
