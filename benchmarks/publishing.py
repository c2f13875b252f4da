"""Publishing to the real Atlas at ATLAS_TEST_URL, beside its official client; and a run that finds nothing new.

compare.py runs it. It leaves about 32,000 entities in that Atlas. It needs the dev extra, and minio on the PATH.
"""

import json
import os
import socket
import subprocess
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import boto3
import requests
from apache_atlas.client.base_client import AtlasClient
from apache_atlas.model.instance import AtlasEntitiesWithExtInfo, AtlasEntityWithExtInfo
from botocore.client import BaseClient

from atlas_bridge import Bridge
from atlas_bridge.atlas.plan import make_plan
from atlas_bridge.atlas.settings import AtlasSettings
from atlas_bridge.store import Store

COLUMNS = [f"c{number}" for number in range(8)]
PER_STEP = 2 + 2 * len(COLUMNS)  # a table, its columns, the process that fills it, and their lineage
CHAIN = 10
LOGIN = os.environ.get("ATLAS_TEST_USER", "admin"), os.environ.get("ATLAS_TEST_PASSWORD", "admin")
Row = tuple[str, str, str, str]


def step(number: int, day: int) -> str:
    """Chains of tables in one database, each filled from the one before."""
    source = f"t{number - 1}" if number % CHAIN else f"raw{number}"
    sql = f"insert into t{number} ({', '.join(COLUMNS)}) select {', '.join(COLUMNS)} from {source}"
    record = {"QUERY_TEXT": sql, "DATABASE_NAME": "DW", "SCHEMA_NAME": "S", "SESSION_ID": number}
    return json.dumps(record | {"START_TIME": f"2026-03-{day:02}T10:00:00Z"}) + "\n"


class Warehouse:
    def __init__(self, folder: Path, entities: int) -> None:
        self.name = f"bench{uuid.uuid4().hex[:8]}"
        self.store, self._log = folder / self.name, folder / f"{self.name}.jsonl"
        self._steps = round(entities / (PER_STEP + (1 + len(COLUMNS)) / CHAIN))
        self.mine(1)

    def mine(self, day: int) -> None:
        with self._log.open("a") as file:
            file.writelines(step(number, day) for number in range(self._steps))
        Bridge(store=self.store, atlas=False).mine(self._log, dialect="snowflake", connection=self.name)


def official(warehouse: Warehouse, url: str, size: int) -> float:
    """Entities a second, at so many a call. Only the calls are timed."""
    with Store.open(warehouse.store, "read") as store:
        plan = make_plan(store.graph, AtlasSettings(url))
    client, guids, seconds, keys = AtlasClient(url, LOGIN), {}, 0.0, list(plan)
    for start in range(0, len(keys), size):
        batch, bodies = keys[start : start + size], []
        for number, key in enumerate(batch, 1):
            entity = plan[key]
            guids[key] = {"typeName": entity.type_name, "guid": f"-{number}"}
            links = {end: [guids[other] for other in others] for end, others in entity.ends.items()}
            links |= {entity.parent.attribute: guids[entity.parent.key]} if entity.parent else {}
            attributes = {name: value for name, value in entity.attributes.items() if value != ""}
            body = guids[key] | {"attributes": attributes | {"qualifiedName": key.name}}
            bodies.append(body | {"relationshipAttributes": links, "customAttributes": entity.properties})
        began = time.monotonic()
        if size == 1:
            reply = client.entity.create_entity(AtlasEntityWithExtInfo({"entity": bodies[0]}))
        else:
            reply = client.entity.create_entities(AtlasEntitiesWithExtInfo({"entities": bodies}))
        seconds += time.monotonic() - began
        for key in batch:
            guids[key] = guids[key] | {"guid": reply["guidAssignments"][guids[key]["guid"]]}
    return len(plan) / seconds


@contextmanager
def recording(owner: type, method: str) -> Iterator[mock.Mock]:
    with mock.patch.object(owner, method, autospec=True, side_effect=getattr(owner, method)) as calls:
        yield calls


def writes(calls: mock.Mock) -> list[requests.PreparedRequest]:
    return [call.args[1] for call in calls.call_args_list if call.args[1].method != "GET"]


@contextmanager
def timing_requests() -> Iterator[list[tuple[float, float]]]:
    """From when each is handed to the connection until its reply is read."""
    spans, send = [], requests.Session.send

    def timed(*arguments: Any, **options: Any) -> requests.Response:
        began = time.monotonic()
        try:
            return send(*arguments, **options)
        finally:
            spans.append((began, time.monotonic()))

    with mock.patch.object(requests.Session, "send", timed):
        yield spans


def covered(spans: list[tuple[float, float]]) -> float:
    seconds = reached = 0.0
    for began, ended in sorted(spans):
        seconds += max(ended - max(began, reached), 0)
        reached = max(reached, ended)
    return seconds


def publishing(folder: Path, url: str, entities: int) -> Iterator[Row]:
    Bridge(store=Warehouse(folder, entities // 5).store, atlas=url).publish()  # installs types, and warms the server
    single, bulk = (official(Warehouse(folder, entities), url, size) for size in (1, 25))
    ours = Warehouse(folder, entities)  # last, so on the fullest server
    began, cpu = time.monotonic(), time.process_time()
    with timing_requests() as spans:
        created = Bridge(store=ours.store, atlas=url).publish().to_dict()["published"]["created"]
    seconds, cpu = time.monotonic() - began, time.process_time() - cpu
    rate, work = created / seconds, f"first publish of {created:,} entities"
    yield work, f"{rate:.0f}/s", f"official client, one a call, {single:.0f}", f"{rate / single:.1f}"
    yield "the same", f"{rate:.0f}/s", f"official client, 25 a call, {bulk:.0f}", f"{rate / bulk:.1f}"
    own = seconds - covered(spans)
    yield (
        "our own time in it, with no request out",
        f"{own:.1f} s",
        f"all of it, {seconds:.0f} s",
        f"{own / seconds:.1%}",
    )
    yield "our CPU time in it", f"{cpu:.1f} s", f"all of it, {seconds:.0f} s", f"{cpu / seconds:.1%}"

    ours.mine(2)
    with recording(requests.Session, "send") as calls:
        Bridge(store=ours.store, atlas=url).publish()
    sent = [entity for request in writes(calls) for entity in json.loads(request.body)["entities"]]
    names = sorted({name for entity in sent for name in (*entity["attributes"], *entity["relationshipAttributes"])})
    yield "a day's new runs", f"{len(sent)} processes, each with {', '.join(names)}", "", ""


@contextmanager
def minio(folder: Path) -> Iterator[None]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    keys = {"AWS_ACCESS_KEY_ID": "minioadmin", "AWS_SECRET_ACCESS_KEY": "minioadmin", "AWS_REGION": "us-east-1"}
    os.environ.update(keys, AWS_ENDPOINT_URL=f"http://{address}", AWS_EC2_METADATA_DISABLED="true")
    command = ["minio", "server", "--quiet", "--address", address, folder / "minio"]
    settings = {"MINIO_BROWSER": "off", "MINIO_UPDATE": "off"}
    server = subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        patient = requests.Session()
        retries = requests.adapters.Retry(8, backoff_factor=0.3, status_forcelist=[503])
        patient.mount("http://", requests.adapters.HTTPAdapter(max_retries=retries))
        patient.get(f"http://{address}/minio/health/cluster", timeout=10)
        yield
    finally:
        server.kill()
        server.wait()


def nothing_new(folder: Path, url: str, objects: int) -> Iterator[Row]:
    with minio(folder):
        client, name = boto3.client("s3"), f"bench{uuid.uuid4().hex[:8]}"
        client.create_bucket(Bucket="logs")
        with ThreadPoolExecutor(4) as pool:
            bodies = ((f"{n}.jsonl", step(n % CHAIN, 1 + n % 28)) for n in range(objects))
            list(pool.map(lambda pair: client.put_object(Bucket="logs", Key=pair[0], Body=pair[1]), bodies))
        bridge = Bridge(store=folder / name, atlas=url)
        bridge.mine("s3://logs/", dialect="snowflake", connection=name)
        with recording(BaseClient, "_make_api_call") as to_s3, recording(requests.Session, "send") as to_atlas:
            began = time.monotonic()
            bridge.mine("s3://logs/", dialect="snowflake", connection=name)
            seconds = time.monotonic() - began
        asked = Counter(call.args[1] for call in to_s3.call_args_list)
        began = time.monotonic()
        list(client.get_paginator("list_objects_v2").paginate(Bucket="logs"))
        listing = time.monotonic() - began
    calls = ", ".join(f"{count} {operation}" for operation, count in asked.items())
    ours = f"{seconds:.1f} s: {calls}, {asked['GetObject']} objects read, {len(writes(to_atlas))} writes to Atlas"
    yield f"nothing new in {objects:,} objects", ours, f"boto3's listing, {listing:.1f} s", f"{seconds / listing:.1f}"
