"""What the recordings leave open. Tests that take `atlas` pass on a real Atlas 2.5.0 too."""

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.atlas_double.server import AtlasDouble
from tests.fixtures.atlas import running_double

BULK = "/v2/entity/bulk"


def entity(type_name, name, attributes=None, **relationships):
    return {
        "typeName": type_name,
        "attributes": {"qualifiedName": name, "name": name, **(attributes or {})},
        "relationshipAttributes": relationships,
    }


def reference(name, type_name="DataSet"):
    return {"typeName": type_name, "uniqueAttributes": {"qualifiedName": name}}


def process(name, inputs, outputs):
    return entity("Process", name, inputs=list(map(reference, inputs)), outputs=list(map(reference, outputs)))


def post(atlas, *entities, **kwargs):
    return atlas.request("POST", BULK, json={"entities": entities}, **kwargs)


def publish(atlas, *entities):
    response = post(atlas, *entities)
    assert response.status_code == 200, response.text


def datasets(atlas, count, type_name="DataSet"):
    names = [atlas.unique("set") for _ in range(count)]
    publish(atlas, *(entity(type_name, name, {"path": name}) for name in names))
    return names


def guid_of(atlas, name, type_name="DataSet"):
    return atlas.entity(type_name, name)["guid"]


def error_code(response):
    return response.json()["errorCode"]


def test_an_entity_is_read_back_or_is_none(atlas):
    (name,) = datasets(atlas, 1, "fs_path")
    assert atlas.entity("DataSet", name)["attributes"]["path"] == name
    assert atlas.entity("DataSet", atlas.unique("absent")) is None


def test_arrows_join_datasets_through_processes(atlas):
    a, b, c, d = datasets(atlas, 4)
    publish(atlas, process(atlas.unique("join"), [a, b], [c]), process(atlas.unique("copy"), [c], [d]))
    assert atlas.arrows("DataSet", c) == {(a, c), (b, c), (c, d)}
    assert atlas.arrows("DataSet", a, "OUTPUT") == {(a, c), (c, d)}
    assert atlas.arrows("DataSet", d, "INPUT", depth=1) == {(c, d)}
    assert atlas.arrows("DataSet", d, "OUTPUT") == set()


def test_a_number_too_large_for_its_type_is_refused(atlas):
    def instance(port):
        return entity("rdbms_instance", atlas.unique("server"), {"rdbms_type": "postgresql", "port": port})

    publish(atlas, instance(2**31 - 1), instance(-(2**31)))
    assert error_code(post(atlas, instance(2**31))) == "ATLAS-404-00-007"


def test_a_child_must_name_its_parent_even_when_the_parent_lists_it(atlas):
    bucket = entity("aws_s3_v2_bucket", atlas.unique("bucket"), contained=[{"guid": "-2"}])
    child = {**entity("aws_s3_v2_object", atlas.unique("object")), "guid": "-2"}
    assert error_code(post(atlas, bucket, child)) == "ATLAS-404-00-007"


def test_a_parent_sent_unchanged_is_not_listed_as_updated_when_it_gains_a_child(atlas):
    bucket = {**entity("aws_s3_v2_bucket", atlas.unique("bucket")), "guid": "-1"}
    publish(atlas, bucket)
    child = entity("aws_s3_v2_object", atlas.unique("object"), container={"guid": "-1"})
    mutated = post(atlas, bucket, child).json()["mutatedEntities"]
    assert len(mutated["CREATE"]) == 1
    assert not mutated.get("UPDATE")


def test_a_writer_is_purged_only_with_all_its_outputs(atlas):
    source, first, second = datasets(atlas, 3, "fs_path")
    publish(atlas, process(atlas.unique("split"), [source], [first, second]))
    guids = [guid_of(atlas, first), guid_of(atlas, second)]

    def types_affected(operation, method, path, **kwargs):
        headers = atlas.request(method, path, **kwargs).json()["mutatedEntities"][operation]
        return sorted(header["typeName"] for header in headers)

    assert types_affected("DELETE", "DELETE", BULK, params={"guid": guids[0]}) == ["fs_path"]
    writer = [] if atlas.request("GET", "/admin/version").json()["Version"].startswith(("2.3", "2.4")) else ["Process"]
    assert types_affected("DELETE", "DELETE", BULK, params={"guid": guids[1]}) == [*writer, "fs_path"]
    assert types_affected("PURGE", "PUT", "/admin/purge", json=guids[:1]) == ["fs_path"]
    assert types_affected("PURGE", "PUT", "/admin/purge", json=guids[1:]) == [*writer, "fs_path"]


def test_the_cookie_alone_logs_in_and_a_browser_needs_the_csrf_token(atlas):
    with requests.Session() as session:
        api = f"{atlas.url}/api/atlas"
        token = session.get(f"{api}/admin/session", auth=(atlas.user, atlas.password)).json()["_csrfToken"]
        session.headers["User-Agent"] = "Mozilla/5.0"
        body = {"entities": [entity("DataSet", atlas.unique("set"))]}
        assert session.post(api + BULK, json=body).status_code == 400
        assert session.post(api + BULK, json=body, headers={"X-XSRF-HEADER": token}).status_code == 200


def test_the_proxy_records_requests_and_tells_writes_from_reads(atlas, atlas_proxy):
    body = {"entities": [entity("DataSet", name := atlas.unique("set"))]}
    with requests.Session() as session:
        api = f"{atlas_proxy.url}/api/atlas"
        assert session.get(f"{api}/admin/version", auth=(atlas.user, atlas.password)).ok
        assert session.post(f"{api}/v2/search/basic", json={"typeName": "Path", "limit": 1}).ok
        assert atlas_proxy.writes == []
        assert session.post(api + BULK, json=body).ok
    assert [(sent.method, sent.path, sent.body) for sent in atlas_proxy.writes] == [("POST", "/api/atlas" + BULK, body)]
    assert len(atlas_proxy.requests) == 3
    assert atlas.entity("DataSet", name)


@pytest.mark.parametrize(
    ("right", "method", "path", "body", "action"),
    [
        ("type", "POST", "/v2/types/typedefs", {"entityDefs": [{"name": "mine"}]}, "create entity-def mine"),
        ("write", "POST", BULK, {"entities": [entity("DataSet", "a")]}, "create entity: type=DataSet"),
        ("purge", "PUT", "/admin/purge", ["1"], "purge entity: guids=[1]"),
    ],
)
def test_a_user_is_refused_only_what_they_lack_the_right_to(fresh_atlas, right, method, path, body, action):
    limited = fresh_atlas.add_user("limited", without=[right])
    other = fresh_atlas.add_user("other", without={"type", "write", "purge"} - {right})
    refusal = fresh_atlas.request(method, path, json=body, auth=limited)
    assert refusal.status_code == 403
    assert refusal.json() == {
        "errorCode": "ATLAS-403-00-001",
        "errorMessage": f"limited is not authorized to perform {action}",
    }
    assert fresh_atlas.request(method, path, json=body, auth=other).ok


def test_an_expired_session_is_refused(fresh_atlas):
    url = f"{fresh_atlas.url}/api/atlas/admin/version"
    cookies = requests.get(url, auth=(fresh_atlas.user, fresh_atlas.password)).cookies
    assert requests.get(url, cookies=cookies).ok
    fresh_atlas.expire_sessions()
    assert requests.get(url, cookies=cookies).status_code == 401


def test_an_unknown_route_fails_the_test_even_if_the_client_swallows_the_error():
    with pytest.raises(AssertionError, match="does not model GET /v2/search/dsl"), running_double() as atlas:
        atlas.request("GET", "/v2/search/dsl")


def test_a_stopped_double_refuses_a_connection_that_was_kept_alive():
    with requests.Session() as session:
        with AtlasDouble() as double:
            assert session.get(f"{double.url}/api/atlas/admin/status").ok
        with pytest.raises(requests.ConnectionError):
            session.get(f"{double.url}/api/atlas/admin/status")


NAMES = st.lists(st.sampled_from("abcd"), max_size=3, unique=True)
FLOWS = st.lists(st.tuples(st.sampled_from("pqr"), NAMES, NAMES), min_size=1, max_size=3)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(accepted=FLOWS, refused=FLOWS)
def test_a_request_that_fails_at_its_last_step_leaves_no_trace(accepted, refused):
    def everything(atlas):
        return atlas.request("GET", BULK, params={"guid": sorted(atlas.double.graph.entities)}).json()

    with running_double() as atlas:
        publish(atlas, *(entity("DataSet", name) for name in "abcd"))
        publish(atlas, *(process(*flow) for flow in accepted))
        before = everything(atlas)
        # Updates are written after creations, and a bad custom key is found only while writing.
        last = {**entity("DataSet", "a"), "customAttributes": {"not allowed": "x"}}
        response = post(atlas, entity("DataSet", "new"), *(process(*flow) for flow in refused), last)
        assert error_code(response) == "ATLAS-400-00-08D"
        assert everything(atlas) == before
        assert atlas.entity("DataSet", "new") is None
