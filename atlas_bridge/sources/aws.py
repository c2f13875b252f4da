"""AWS clients from our settings, and AWS's errors in the user's terms."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import boto3
import botocore.session
from botocore import credentials, exceptions
from botocore.config import Config
from botocore.parsers import ResponseParserError

from atlas_bridge.model.errors import BridgeError
from atlas_bridge.sources.aws_settings import AwsSettings

_BAD_KEYS = "AWS refused the credentials. Check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or the profile"
_BAD_TOKEN = "AWS refused the session token. Renew or unset AWS_SESSION_TOKEN"
_BAD_ENDPOINT = "the AWS endpoint is not a URL. Write it like http://localhost:9000"
_NOT_AWS = "the server does not answer like AWS. Check the endpoint and its port"
_OTHER_REGION = "the bucket is in another region. Name it with --region"
_CAUSES = {
    "NoSuchBucket": "there is no such bucket. Check its name, and the endpoint if it is not on AWS",
    "NoSuchKey": "it was deleted after it was listed",
    "InvalidObjectState": "it is archived. Restore it first",
    "InvalidAccessKeyId": _BAD_KEYS,
    "InvalidClientTokenId": _BAD_KEYS,
    "InvalidToken": _BAD_TOKEN,
    "InvalidTokenId": _BAD_TOKEN,
    "SignatureDoesNotMatch": _BAD_KEYS,
    "UnrecognizedClientException": _BAD_KEYS,
    "ExpiredToken": "the AWS credentials have expired. Renew them",
    "RequestTimeTooSkewed": "this machine's clock is too far off. Set it right",
    "PermanentRedirect": _OTHER_REGION,
    "AuthorizationHeaderMalformed": _OTHER_REGION,
}
_PASSING = ("ExpiredToken", "TokenRefreshRequired", "RequestTimeout", "RequestTimeTooSkewed", "KMS.ThrottlingException")
AWS_ERRORS = (exceptions.BotoCoreError, exceptions.ClientError, ResponseParserError)


def client(service: Any, settings: AwsSettings) -> Any:
    return session_and_client(service, settings)[1]


def session_and_client(service: Any, settings: AwsSettings) -> tuple[boto3.Session, Any]:
    if "@" in (settings.endpoint or ""):
        raise BridgeError("Leave the login out of the AWS endpoint. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    config = Config(connect_timeout=10, read_timeout=60, retries={"mode": "standard", "max_attempts": 3})
    with explained("use AWS"):
        session = boto3.Session(profile_name=settings.profile, region_name=settings.region)
        try:
            if settings.role_arn:
                session = _assume_role(session, settings, config)
            return session, session.client(service, endpoint_url=settings.endpoint, config=config)
        except exceptions.InvalidRegionError:
            raise BridgeError("The AWS region is not a region's name. Write it like eu-west-1.") from None
        except ValueError:
            raise BridgeError(f"Cannot use AWS: {_BAD_ENDPOINT}.") from None


@contextmanager
def explained(action: str, rights: str = "") -> Iterator[None]:
    """Turn AWS's errors into one message: "Cannot <action>: <cause and fix>."."""
    try:
        yield
    except AWS_ERRORS as error:
        raise BridgeError(f"Cannot {action}: {cause(error, rights)}.") from None


def first_object(s3: Any, bucket: str, prefix: str) -> Any:
    """Or None. Where many keys were deleted, S3 may send empty pages before it comes to one."""
    request = {"Bucket": bucket, "Prefix": prefix, "MaxKeys": 1}
    while not (page := s3.list_objects_v2(**request)).get("Contents") and page.get("IsTruncated"):
        request["ContinuationToken"] = page["NextContinuationToken"]
    return next(iter(page.get("Contents", ())), None)


def lasts(error: Exception) -> bool:
    """Whether AWS has refused this request for good, and not failed to serve it."""
    if not isinstance(error, exceptions.ClientError):
        return False
    status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 500)
    return status < 500 and status not in (408, 412, 429) and error.response["Error"].get("Code") not in _PASSING


def cause(error: Exception, rights: str) -> str:
    """botocore's own texts about a request quote its URL or its headers, and those may hold a secret."""
    if isinstance(error, exceptions.ClientError):
        code = error.response.get("Error", {}).get("Code", "")
        if code.startswith("AccessDenied") or code == "403":
            return f"access is denied. Allow {rights} for these credentials"
        return _CAUSES.get(code, f"AWS answered {code}") if code else _NOT_AWS
    if isinstance(error, exceptions.NoCredentialsError):
        return "no AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use --profile"
    if isinstance(error, exceptions.NoRegionError):
        return "no AWS region is set. Set AWS_REGION, or aws.region in the configuration"
    if isinstance(error, exceptions.ProfileNotFound):
        return f"there is no profile {error.kwargs['profile']}. `aws configure list-profiles` lists those there are"
    if isinstance(error, exceptions.SSLError):
        return "TLS failed. Check that the endpoint speaks https and not http. For a private CA, set AWS_CA_BUNDLE"
    if isinstance(error, exceptions.ProxyConnectionError):
        return "the proxy cannot be reached. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY"
    if isinstance(error, exceptions.IncompleteReadError):
        return "the connection broke in the middle of the reply"
    if isinstance(error, exceptions.FlexibleChecksumError):
        return "what arrived does not match the object's checksum"
    if isinstance(error, ResponseParserError):
        return _NOT_AWS
    text = str(error)
    if "Invalid header value" in text:
        return "the AWS credentials hold a line break. Remove it"
    if isinstance(error, exceptions.ConnectionError | exceptions.HTTPClientError):
        host = re.search(r"://(?:[^/]*@)?([\w.:-]+)", text)
        return f"{host[1] if host else 'the server'} does not answer. Check the endpoint, the region and the network"
    if "Custom endpoint" in text:
        return _BAD_ENDPOINT
    if "Invalid bucket name" in text:
        return "that is not a bucket's name. Write the location like s3://my-bucket/prefix/"
    return text.splitlines()[-1].rstrip(".")


class _Role(credentials.CredentialProvider):
    """Credentials that renew themselves, since a backfill can outlast a role's session."""

    METHOD = "assume-role"

    def __init__(self, sts: Any, settings: AwsSettings) -> None:
        self._sts = sts
        self._settings = settings

    def load(self) -> Any:
        return credentials.RefreshableCredentials.create_from_metadata(self._assume(), self._assume, self.METHOD)

    def _assume(self) -> dict[str, str]:
        role, external_id = self._settings.role_arn, self._settings.external_id
        with explained(f"assume the role {role}", "sts:AssumeRole"):
            extra = {"ExternalId": external_id} if external_id else {}
            given = self._sts.assume_role(RoleArn=role, RoleSessionName="atlas-bridge", **extra)["Credentials"]
        return {
            "access_key": given["AccessKeyId"],
            "secret_key": given["SecretAccessKey"],
            "token": given["SessionToken"],
            "expiry_time": given["Expiration"].isoformat(),
        }


def _assume_role(session: boto3.Session, settings: AwsSettings, config: Config) -> boto3.Session:
    sts = session.client("sts", endpoint_url=settings.endpoint, config=config)
    core = botocore.session.Session()
    core.register_component("credential_provider", credentials.CredentialResolver([_Role(sts, settings)]))
    return boto3.Session(botocore_session=core, region_name=session.region_name)
