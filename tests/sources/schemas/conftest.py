import boto3
import pytest

from atlas_bridge.sources.aws_settings import AwsSettings


class Glue:
    """A Data Catalog on moto, with the database `sales`."""

    def __init__(self, endpoint):
        self.settings = AwsSettings(region="us-east-1", endpoint=endpoint)
        self.client = boto3.session.Session().client("glue", endpoint_url=endpoint)
        self.client.create_database(DatabaseInput={"Name": "sales"})

    def add(self, name, columns="", keys="", storage=(), **fields):
        """Columns are written as "id:int total:double"."""
        descriptor = {"Columns": _columns(columns), **dict(storage)}
        table = {"Name": name, "StorageDescriptor": descriptor, "PartitionKeys": _columns(keys), **fields}
        self.client.create_table(DatabaseName="sales", TableInput=table)


def _columns(text):
    return [dict(zip(("Name", "Type"), column.split(":", 1), strict=False)) for column in text.split()]


@pytest.fixture
def glue(moto_server):
    catalog = Glue(moto_server)
    for database in catalog.client.get_databases()["DatabaseList"]:  # the server is shared, and all of it is read
        if database["Name"] != "sales":
            catalog.client.delete_database(Name=database["Name"])
    yield catalog
    catalog.client.delete_database(Name="sales")
