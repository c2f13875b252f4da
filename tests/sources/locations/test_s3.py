import gzip
import json
import traceback

import boto3
import pytest

from atlas_bridge import Bridge, BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings
from atlas_bridge.sources.locations import files_at
from atlas_bridge.sources.locations.s3 import S3Files
from tests.fixtures.programs import free_port
from tests.fixtures.s3 import ACCESS_KEY, SECRET_KEY, Bucket
from tests.logs import codes, line, runs

COPY = "insert into b (x) select x from a"


def mine(location, **options):
    return Bridge().mine(location, dialect="snowflake", connection="wh", **options)


def listed(bucket, prefix):
    return [item.name.removeprefix(bucket.url()) for item in files_at(bucket.url(prefix), AwsSettings()).list()]


def test_only_new_and_changed_objects_are_read(bucket):
    bucket.put("logs/b +%.json.gz", gzip.compress(line(COPY, "1").encode()))
    bucket.put("logs/c", line(COPY, "2"))
    mine(bucket.url("logs/"))
    bucket.put("logs/a", line(COPY, "3"))
    bucket.put("logs/c", line(COPY, "2") + line(COPY, "4"))
    (source,) = mine(bucket.url("logs/")).to_dict()["sources"]
    assert (source["files_read"], source["files_unchanged"], runs(Bridge().export())) == (2, 1, {("a", "b"): 4})


def test_a_listing_goes_past_its_first_page(bucket):
    for number in range(1001):
        bucket.put(f"logs/{number}", "")
    assert len(listed(bucket, "logs/")) == 1001


def test_a_prefix_means_its_object_or_folder_before_its_namesakes(bucket):
    for key in ("logs/1", "logs/10", "logs-old/1"):
        bucket.put(key, "x")
    assert listed(bucket, "logs") == ["logs/1", "logs/10"]
    assert listed(bucket, "logs/1") == ["logs/1"]
    assert listed(bucket, "logs-") == ["logs-old/1"]


def test_an_object_that_cannot_be_read_is_reported_and_tried_again(bucket):
    for name in "12":
        bucket.put(f"logs/{name}", line(COPY, name))

    def list_and_delete(files, list_=S3Files.list):
        yield from list_(files)
        bucket.client.delete_object(Bucket=bucket.name, Key="logs/1")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(S3Files, "list", list_and_delete)
        report = mine(bucket.url("logs/"))
    assert (codes(report), report.exit_status()) == ({"unreadable-object": 1}, 1)
    bucket.put("logs/1", line(COPY, "1"))
    mine(bucket.url("logs/"))
    assert runs(Bridge().export()) == {("a", "b"): 2}


def test_a_missing_bucket_is_named(bucket):
    with pytest.raises(BridgeError, match="s3://no-such-bucket/x: there is no such bucket"):
        mine("s3://no-such-bucket/x")


def test_wrong_keys_are_refused_without_being_shown(minio, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    with pytest.raises(BridgeError, match="refused the credentials") as error:
        mine("s3://logs/", endpoint=minio)
    assert "wrong-secret" not in str(error.value)


def test_a_server_that_is_down_is_one_message():
    with pytest.raises(BridgeError, match="does not answer"):
        mine("s3://logs/", endpoint=f"http://127.0.0.1:{free_port()}")


def test_a_profile_and_an_assumed_role_are_used(bucket, monkeypatch, tmp_path):
    bucket.put("logs/1", line(COPY))
    keys = f"aws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {SECRET_KEY}"
    (tmp_path / "no-aws-credentials").write_text(f"[reader]\n{keys}\n")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong-secret")
    mine(bucket.url("logs/"), profile="reader", role_arn="arn:aws:iam::111122223333:role/read", region="us-east-1")
    assert runs(Bridge().export()) == {("a", "b"): 1}
    with pytest.raises(BridgeError, match="nobody"):
        mine(bucket.url("logs/"), profile="nobody")


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("AWS_ENDPOINT_URL", "http://user:HIDDEN@127.0.0.1:1", "Leave the login out"),
        ("AWS_ENDPOINT_URL", "http://127.0.0.1:HIDDEN", "not a URL"),
        ("AWS_SESSION_TOKEN", "HIDDEN", "session token"),
        ("AWS_SESSION_TOKEN", "HIDDEN\nmore", "line break"),
        ("AWS_REGION", "eu west", "like eu-west-1"),
    ],
)
def test_a_bad_setting_is_named_and_not_shown(minio, monkeypatch, variable, value, message):
    monkeypatch.setenv("AWS_ENDPOINT_URL", minio)
    monkeypatch.setenv(variable, value)
    with pytest.raises(BridgeError, match=message) as error:
        mine("s3://logs/")
    assert "HIDDEN" not in "".join(traceback.format_exception(error.value))


def test_a_policy_for_one_folder_is_enough_and_what_it_denies_is_named(minio, monkeypatch):
    bucket = Bucket(minio)
    for name in "12":
        bucket.put(f"logs/{name}", line(COPY, name))
    arn, folder = f"arn:aws:s3:::{bucket.name}", {"StringLike": {"s3:prefix": "logs/*"}}
    allowed = [
        {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": arn, "Condition": folder},
        {"Effect": "Allow", "Action": "s3:GetObject", "Resource": f"{arn}/logs/1"},
    ]
    policy = json.dumps({"Version": "2012-10-17", "Statement": allowed})
    sts = boto3.Session().client("sts", endpoint_url=minio)
    keys = sts.assume_role(RoleArn="arn:aws:iam::1:role/read", RoleSessionName="test", Policy=policy)["Credentials"]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", keys["AccessKeyId"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", keys["SecretAccessKey"])
    monkeypatch.setenv("AWS_SESSION_TOKEN", keys["SessionToken"])

    report = mine(bucket.url("logs"), endpoint=minio)

    assert (codes(report), runs(Bridge().export())) == ({"unreadable-object": 1}, {("a", "b"): 1})
    assert "s3:GetObject" in str(report.to_dict())
    with pytest.raises(BridgeError, match="Allow s3:ListBucket"):
        mine(bucket.url("other/"), endpoint=minio)
