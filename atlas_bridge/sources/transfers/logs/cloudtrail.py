"""S3 copies in CloudTrail's data events. One event names both ends."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from atlas_bridge.model.graph import Outcome, Run
from atlas_bridge.model.records import Record
from atlas_bridge.sources.times import parse_time
from atlas_bridge.sources.transfers.logs.base import S3_COPY, Movement, MovementReader, text
from atlas_bridge.sources.unwrap import Document, dig
from atlas_bridge.sources.unwrap.values import encodable


class CloudTrail(MovementReader):
    description = "a CloudTrail file"

    @classmethod
    def recognises(cls, document: Document) -> bool:
        return re.search(r'"eventSource"\s*:', document.head) is not None and document.structured

    def read(self, document: Document) -> Iterator[Record]:
        for line, row in document.rows() or ():
            if row.get("eventname") not in ("CopyObject", "UploadPartCopy"):
                self.leave_out("events that are not S3 copies")
                continue
            event = encodable(row)
            asked = event.get("requestparameters")
            source, bucket, key, upload = (
                text(dig(asked, name)) for name in ("x-amz-copy-source", "bucketname", "key", "uploadid")
            )
            # The ids that access logs have too, so that a copy in both counts once, as do the parts of one.
            id_ = upload or text(event.get("requestid")) or text(event.get("eventid"))
            failed = bool(event.get("errorcode"))
            if failed and (upload or not (source and bucket and key)):
                self.leave_out("refused requests")
            elif not (source and bucket and key and id_):
                self.skip(document.name, line, "does not name both ends of its copy")
            elif source.startswith("arn:"):
                self.skip(document.name, line, "names an access point, and not the bucket behind it")
            else:
                user = text(dig(event, "useridentity.arn")) or text(dig(event, "useridentity.invokedby"))
                run = Run(
                    parse_time(event.get("eventtime")), None, user, Outcome.FAILED if failed else Outcome.SUCCEEDED
                )
                path = unquote(source.partition("?")[0]).lstrip("/")
                yield from self.moved(Movement(S3_COPY, id_, f"s3://{path}", f"s3://{bucket}/{key}", run))
