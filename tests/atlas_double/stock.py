"""The stock types that the bridge meets, in a short notation.

An attribute is `name` or `name:type`, a string unless it says otherwise. After the type, `[]` makes a list, `{}` a
set, `!` makes it mandatory and `!!` unique too. An end of a relationship is `type.name`, followed by `*` if it holds
many, `^` if it is the container and `~` if it is a legacy attribute.
"""

import json
import re

ENUMS = {
    "file_action": "NONE EXECUTE WRITE WRITE_EXECUTE READ READ_EXECUTE READ_WRITE ALL",
    "hive_principal_type": "USER ROLE GROUP",
}

STRUCTS = {
    "fs_permissions": "group:file_action! user:file_action! others:file_action! sticky:boolean!",
    "hive_order": "order:int! col!",
    "hive_serde": "name serializationLib parameters:map",
    "aws_tag": "key! value!",
    "aws_cloud_watch_metric": "metricName! scope!",
    "aws_s3_bucket_lifeCycleRule": "ruleType! days:int! storageClass",
    "aws_s3_access_policy": "policyString!",
}

_HIVE_RUN = "startTime:date! endTime:date! userName! queryText! queryPlan! queryId! queryGraph"
_BUCKET = """permissions partner domain s3AccessPolicies:aws_s3_access_policy[]
    lifeCycleRules:aws_s3_bucket_lifeCycleRule[] cloudWatchMetrics:aws_cloud_watch_metric[]"""

# Service type -> "name supertypes..." -> attributes.
ENTITIES = {
    "atlas_core": {
        "AtlasServer": "name! displayName! fullName!! urls:string[] additionalInfo:map",
        "Referenceable": "qualifiedName!! replicatedFrom:AtlasServer{} replicatedTo:AtlasServer{}",
        "Asset Referenceable": "name! displayName description userDescription owner",
        "DataSet Asset": "",
        "Infrastructure Asset": "",
        "Path DataSet": "",
        "Process Asset": "inputs:DataSet{} outputs:DataSet{}",
        "ProcessExecution Asset": "",
        "AtlasGlossary": "qualifiedName!! name!",
        "AtlasGlossaryTerm": "qualifiedName!! name! shortDescription longDescription abbreviation usage",
    },
    "file_system": {
        "fs_path DataSet Path": """path! createTime:date modifiedTime:date isFile:boolean isSymlink:boolean
            fileSize:long group posixPermissions:fs_permissions""",
        "hdfs_path fs_path": "clusterName numberOfReplicas:int extendedAttributes:map nameServiceId",
    },
    "hive": {
        "hive_db Asset": "clusterName! location managedLocation parameters:map ownerType:hive_principal_type",
        "hive_table DataSet": """createTime:date lastAccessTime:date comment retention:int aliases:string{}
            parameters:map viewOriginalText viewExpandedText tableType temporary:boolean""",
        "hive_column DataSet": "type! comment position:int",
        "hive_storagedesc Referenceable": """location inputFormat outputFormat compressed:boolean! numBuckets:int
            serdeInfo:hive_serde bucketCols:string{} sortCols:hive_order{} parameters:map
            storedAsSubDirectories:boolean""",
        "hive_process Process": f"{_HIVE_RUN} operationType! recentQueries:string[] clusterName",
        "hive_process_execution ProcessExecution": f"{_HIVE_RUN} hostName!",
        "hive_column_lineage Process": "depenendencyType! expression",
        "hive_db_ddl Referenceable": "",
        "hive_table_ddl Referenceable": "",
    },
    "kafka": {
        "kafka_topic DataSet": """topic! uri! type contactInfo keyClassname partitionCount:int
            partitionCountLocal:int partitionCountNational:int replicationFactorLocal:int
            replicationFactorNational:int retentionBytesLocal:long retentionBytesNational:long
            segmentBytesLocal:long segmentBytesNational:long retentiontimeLocalInHrs:int
            retentiontimeNationalInHrs:int desiredRetentionInHrs:int numberOfEventsPerDay:long
            maxThroughputPerSec:long avgMessageSizeInBytes:long""",
    },
    "avro": {"avro_type DataSet": "", "avro_schema avro_type": ""},
    "spark": {
        "spark_process Process": "executionId:long currUser remoteUser details sparkPlanDescription queryText",
        "spark_column_lineage Process": "",
        "spark_ml_model DataSet": "",
        "spark_ml_pipeline DataSet": "",
    },
    "rdbms": {
        "rdbms_instance DataSet": "rdbms_type! platform cloudOrOnPrem hostname port:int protocol contact_info comment",
        "rdbms_db DataSet": "prodOrOther contact_info",
        "rdbms_table DataSet": "name_path createTime:date comment type contact_info",
        "rdbms_column DataSet": "data_type length:int default_value comment isNullable:boolean isPrimaryKey:boolean",
        "rdbms_index DataSet": "index_type isUnique:boolean comment",
        "rdbms_foreign_key DataSet": "",
    },
    "aws": {
        "aws_s3_bucket DataSet": f"""{_BUCKET} region isEncrypted:boolean encryptionType awsTags:aws_tag[]
            createtime:date ownerId""",
        "aws_s3_pseudo_dir DataSet Path": """objectPrefix!! subdomain subject currentStorageLocation dataType
            awsTags:aws_tag[] createTime:date""",
        "aws_s3_v2_container": "",
        "aws_s3_v2_contained": "",
        "aws_s3_v2_base DataSet": "region ownerName ownerId eTag encryption awsTags:aws_tag[]",
        "aws_s3_v2_bucket aws_s3_v2_base aws_s3_v2_container": f"{_BUCKET} creationTime:date accountId",
        "aws_s3_v2_object aws_s3_v2_base aws_s3_v2_contained": """lastModifiedTime:date bucketName size:long
            storageClass compressionType dataType""",
        "aws_s3_v2_directory aws_s3_v2_object aws_s3_v2_container Path": """objectPrefix! subdomain subject
            storageLocation""",
    },
    "trino": {"trino_schema DataSet": "", "trino_table DataSet": ""},
}

# Declared without their attributes, only because they put a relationship attribute on a type that matters.
OUTLINES = {
    "AtlasGlossary",
    "AtlasGlossaryTerm",
    "avro_schema",
    "spark_ml_model",
    "spark_ml_pipeline",
    "trino_table",
    "trino_schema",
    "hive_db_ddl",
    "hive_table_ddl",
}

_COLUMN_FACTS = ["name", "description", "owner"]
OPTIONS = {
    "hive_table": {"schemaElementsAttribute": "columns"},
    "hive_column": {"schemaAttributes": json.dumps([*_COLUMN_FACTS, "type", "comment", "position"])},
    "hive_process_execution": {"displayTextAttribute": "queryText"},
    "rdbms_table": {"schemaElementsAttribute": "columns"},
    "rdbms_column": {
        "schemaAttributes": json.dumps([*_COLUMN_FACTS, "data_type", "comment", " isPrimaryKey", " isNullable"])
    },
}

# Category -> name -> two ends, then the way that tags flow, if they do.
RELATIONSHIPS = {
    "AGGREGATION": {
        "dataset_process_inputs": "Process.inputs*^~ DataSet.inputToProcesses* TWO_TO_ONE",
        "process_dataset_outputs": "Process.outputs*^~ DataSet.outputFromProcesses* ONE_TO_TWO",
        "hive_table_db": "hive_table.db~ hive_db.tables*^",
        "spark_process_column_lineages": "spark_column_lineage.process spark_process.columnLineages*^",
    },
    "COMPOSITION": {
        "AtlasGlossaryTermAnchor": "AtlasGlossary.terms*^ AtlasGlossaryTerm.anchor",
        "hive_table_columns": "hive_table.columns*^~ hive_column.table~",
        "hive_table_partitionkeys": "hive_table.partitionKeys*^~ hive_column.table~",
        "hive_table_storagedesc": "hive_table.sd^~ hive_storagedesc.table~",
        "hive_db_ddl_queries": "hive_db.ddlQueries*^ hive_db_ddl.db",
        "hive_table_ddl_queries": "hive_table.ddlQueries*^ hive_table_ddl.table",
        "hive_process_column_lineage": "hive_column_lineage.query~ hive_process.columnLineages*^",
        "hive_process_process_executions": "hive_process.processExecutions*^ hive_process_execution.process",
        "rdbms_instance_databases": "rdbms_instance.databases*^~ rdbms_db.instance~",
        "rdbms_db_tables": "rdbms_db.tables*^~ rdbms_table.db~",
        "rdbms_table_columns": "rdbms_table.columns*^~ rdbms_column.table~",
        "rdbms_table_indexes": "rdbms_table.indexes*^~ rdbms_index.table~",
        "rdbms_table_foreign_key": "rdbms_table.foreign_keys*^~ rdbms_foreign_key.table~",
        "aws_s3_bucket_aws_s3_pseudo_dirs": "aws_s3_bucket.pseudoDirectories*^~ aws_s3_pseudo_dir.bucket~ ONE_TO_TWO",
        "aws_s3_v2_container_contained": "aws_s3_v2_container.contained*^ aws_s3_v2_contained.container",
    },
    "ASSOCIATION": {
        "AtlasGlossarySemanticAssignment": "AtlasGlossaryTerm.assignedEntities* Referenceable.meanings* ONE_TO_TWO",
        "avro_schema_associatedEntities": "avro_schema.associatedEntities*~ DataSet.schema*",
        "spark_ml_model_dataset": "spark_ml_model.dataset DataSet.model",
        "spark_ml_pipeline_dataset": "spark_ml_pipeline.dataset DataSet.pipeline",
        "hive_db_location": "hive_db.locationPath Path.hiveDb",
        "kafka_topic_avroSchema": "kafka_topic.avroSchema*~ avro_type.kafka_topics_references*",
        "trino_schema_hive_db": "hive_db.trino_schema* trino_schema.hive_db BOTH",
        "trino_table_hive_table": "hive_table.trino_table* trino_table.hive_table BOTH",
        "rdbms_index_columns": "rdbms_index.columns*~ rdbms_column.indexes*~",
        "rdbms_foreign_key_key_columns": "rdbms_foreign_key.key_columns*~ rdbms_column.key_column_references*",
        "rdbms_foreign_key_table_references": "rdbms_foreign_key.references_table~ rdbms_table.foreign_key_references*",
        "rdbms_foreign_key_column_references": """rdbms_foreign_key.references_columns*~
            rdbms_column.foreign_key_references*""",
    },
}


def stock_typedefs():
    """The declarations above as the body of a typedef request."""
    return {
        "enumDefs": [
            {"name": name, "elementDefs": [{"value": v, "ordinal": i} for i, v in enumerate(values.split())]}
            for name, values in ENUMS.items()
        ],
        "structDefs": [{"name": name, "attributeDefs": _attributes(text)} for name, text in STRUCTS.items()],
        "entityDefs": [
            _entity(service, *heading.split(), attributes=text)
            for service, types in ENTITIES.items()
            for heading, text in types.items()
        ],
        "relationshipDefs": [
            _relationship(category, name, *text.split())
            for category, relationships in RELATIONSHIPS.items()
            for name, text in relationships.items()
        ],
    }


def _entity(service, name, *supertypes, attributes):
    return {
        "name": name,
        "serviceType": service,
        "superTypes": list(supertypes),
        "attributeDefs": _attributes(attributes),
        "options": OPTIONS.get(name),
    }


def _attributes(text):
    return [_attribute(*parts) for parts in re.findall(r"(\w+)(?::(\w+))?(\[]|\{})?(!*)", text)]


def _attribute(name, type_name, collection, marks):
    type_name = {"": "string", "map": "map<string,string>"}.get(type_name, type_name)
    return {
        "name": name,
        "typeName": f"array<{type_name}>" if collection else type_name,
        "cardinality": {"": "SINGLE", "[]": "LIST", "{}": "SET"}[collection],
        "isOptional": not marks,
        "isUnique": marks == "!!",
    }


def _relationship(category, name, end1, end2, propagation="NONE"):
    return {
        "name": name,
        "relationshipCategory": category,
        "propagateTags": propagation,
        "endDef1": _end(end1),
        "endDef2": _end(end2),
    }


def _end(text):
    type_name, name = text.rstrip("*^~").split(".")
    return {
        "type": type_name,
        "name": name,
        "cardinality": "SET" if "*" in text else "SINGLE",
        "isContainer": "^" in text,
        "isLegacyAttribute": "~" in text,
    }
