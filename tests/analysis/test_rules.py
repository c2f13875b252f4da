"""Each type of rule, on either side of its limit."""

import json

import pytest

from atlas_bridge import BridgeError
from tests.analysis.small import brief, built, command, configured, flow, full

PII = {"columns": {"PII": ["raw.people.email"]}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = tmp_path_factory.mktemp("rules")
    built(
        made,
        "create table raw.people (id int, email text)",
        "create table stage.people as select id, email from raw.people",
        "create table mart.mail as select lower(email) as mail from stage.people",
        "create table mart.ids as select id from raw.people where email like '%a'",
        "create table ads.audience as select md5(mail) as h from mart.mail",
        "create table ads.size as select count(mail) as n from mart.mail",
        "create table lone (x int)",
        "create table old.copy as select email from raw.people",
        "drop table old.copy",
        "copy into 's3://out/mail/' from (select mail from mart.mail) header = true",
        datasets=[{"name": "dw.mart.mail@wh", "owner": "ann"}],
        processes=[
            flow("dw.stage.people@wh", "s3://vague/x/"),
            flow("s3://vague/x/", "s3://beyond/y/"),
            *(flow(*pair) for pair in ("ab", "bc", "ca", "dd")),
        ],
    )
    return made


def judged(folder, **rule):
    data = configured(folder, sensitive=PII, rules={"r": rule}).verify(dry_run=True)
    (result,) = data["rules"]
    assert data["ok"] == (result["status"] == "passed")
    return result


def reach(datasets, *allow):
    return {"type": "must_not_reach", "tag": "PII", "datasets": datasets, "allow": list(allow)}


def copies(most, *allow, **more):
    return {"type": "max_copies", "tag": "pii", "max": most, "allow": list(allow)} | more


def read(datasets, inputs, **more):
    return {"type": "must_not_read", "datasets": datasets, "inputs": inputs} | more


@pytest.mark.parametrize(
    ("rule", "offenders"),
    [
        (reach("mart.*"), ["dw.mart.mail"]),
        (reach("mart.ids"), []),
        (reach(["mart.*", "!mart.mail"]), []),
        (reach("mart.*", "hashed"), ["dw.mart.mail"]),
        (reach("ads.*"), ["dw.ads.audience", "dw.ads.size"]),
        (reach("ads.*", "hashed"), ["dw.ads.size"]),
        (reach("ads.*", "hashed", "aggregated"), []),
        (reach(["ads.*", "mart.*"], "transformed"), []),
        (reach("s3a://out"), ["s3://out/mail/"]),
        (reach("s3://beyond/"), ["s3://beyond/y/"]),
        (reach("s3://beyond/", "unknown"), []),
        (reach("old.*"), []),
        (copies(6), []),
        (copies(5), ["dw.raw.people"]),
        (copies(5, "unknown"), []),
        (copies(3, "unknown", "hashed", "aggregated"), []),
        (copies(2, "unknown", "hashed", "aggregated"), ["dw.raw.people"]),
        (copies(1, datasets="mart.*"), []),
        (copies(0, datasets="mart.*"), ["dw.raw.people"]),
        ({"type": "no_cycles"}, ["a"]),
        ({"type": "no_cycles", "datasets": "c"}, ["a"]),
        ({"type": "no_cycles", "datasets": ["d", "mart.*"]}, []),
        (read("mart.*", "raw.*"), ["dw.mart.ids"]),
        (read("mart.*", "raw.*", indirect=True), ["dw.mart.ids", "dw.mart.mail"]),
        (read("raw.*", "mart.*", indirect=True), []),
        ({"type": "min_coverage", "datasets": ["lone", "a", "b", "c"], "percent": "75%"}, []),
        ({"type": "min_coverage", "datasets": ["lone", "a", "b", "c"], "percent": 75.1}, [None]),
        ({"type": "min_coverage", "datasets": ["lone", "stage.*"], "of": "columns", "percent": 66}, []),
        ({"type": "min_coverage", "datasets": ["lone", "stage.*"], "of": "columns", "percent": 67}, [None]),
        ({"type": "owners_required", "datasets": "mart.*"}, ["dw.mart.ids"]),
        ({"type": "owners_required", "datasets": "mart.mail@wh"}, []),
    ],
    ids=json.dumps,
)
def test_a_rule_finds_its_offenders(folder, rule, offenders):
    result = judged(folder, **rule)
    assert [brief(violation["dataset"]) for violation in result["violations"]] == offenders
    assert result["status"] == ("failed" if offenders else "passed")


@pytest.mark.parametrize(
    ("rule", "path"),
    [
        (
            reach("s3://out/"),
            ["dw.raw.people.email", "dw.stage.people.email", "dw.mart.mail.mail", "s3://out/mail/#mail"],
        ),
        (reach("s3://beyond/"), ["dw.raw.people.email", "dw.stage.people.email", "s3://vague/x/", "s3://beyond/y/"]),
        (read("mart.mail", "raw.*", indirect=True), ["dw.raw.people", "dw.stage.people", "dw.mart.mail"]),
        ({"type": "no_cycles"}, ["a", "b", "c", "a"]),
    ],
)
def test_a_violation_has_its_path(folder, rule, path):
    assert [brief(violation["path"]) for violation in judged(folder, **rule)["violations"]] == [path]


@pytest.mark.parametrize(
    ("rule", "advice"),
    [
        (reach("mrat.*"), "`mrat.*` matches no dataset"),
        (reach("mart"), "write `mart.*`"),
        (reach("mart.ids") | {"tag": "PIII"}, "Did you mean `PII`?"),
        (read("mart.*", "rwa.*"), "`rwa.*` matches no dataset"),
    ],
)
def test_a_misspelt_rule_does_not_pass(folder, rule, advice):
    result = judged(folder, **rule)
    assert result["status"] == "error"
    assert advice in result["errors"][0]
    assert "atlas-bridge.yml:" in result["errors"][0]
    assert judged(folder, **rule, may_match_nothing=True)["status"] == "passed"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"type": "max_copies", "tag": "PII"}, "needs `max`"),
        ({"type": "no_cycles", "tag": "PII"}, "takes no `tag`"),
        ({"type": "min_coverage", "percent": 101}, "percent"),
        ({"type": "must_not_reach", "tag": None, "datasets": "mart.*"}, "needs `tag`"),
        ({"type": "max_copies", "tag": "PII", "max": None}, "needs `max`"),
    ],
)
def test_a_malformed_rule_is_refused(folder, rule, message):
    with pytest.raises(BridgeError, match=message):
        judged(folder, **rule)


def test_the_exit_status_gates_a_build(folder):
    configured(folder, sensitive=PII, rules={"bad": reach("s3://out/"), "good": reach("mart.ids")})
    broken = command(folder, "verify")
    assert broken.exit_code == 1
    assert "-> s3://out/mail/#mail" in broken.output
    assert "Failed: 1 rule broken." in broken.output
    assert command(folder, "verify", "--rule", "good").exit_code == 0
    assert command(folder, "verify", "--rule", "godo").exit_code == 2
    configured(folder)
    assert command(folder, "verify").exit_code == 2


def test_a_tag_of_a_whole_dataset_covers_its_columns(tmp_path):
    bridge = built(
        tmp_path,
        "create table secrets (a int, b int)",
        "create table leak as select b from secrets",
        datasets=[{"name": full("secrets"), "tags": ["Secret"]}],
        rules={"r": {"type": "must_not_reach", "tag": "Secret", "datasets": "leak"}},
    )
    assert [brief(one["path"]) for one in bridge.verify()["rules"][0]["violations"]] == [["secrets.b", "leak.b"]]
