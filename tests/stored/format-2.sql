PRAGMA application_id = 1098138226;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE also_seen (
    key INTEGER NOT NULL,
    source INTEGER NOT NULL REFERENCES source,
    PRIMARY KEY (key, source)
) WITHOUT ROWID;
CREATE TABLE attempt (
    key INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES source,
    process TEXT NOT NULL, -- its key
    kind TEXT NOT NULL,
    job TEXT,
    outputs TEXT NOT NULL,
    started INTEGER,
    duration INTEGER,
    user TEXT,
    outcome TEXT NOT NULL,
    details TEXT NOT NULL
);
INSERT INTO "attempt" VALUES(-9129753396733008280,2,'9ff36b1db029f1df421c','spark','total orders','["file:///srv/example/totals/"]',1798612000750,16626,'etl','succeeded','{"application_id": "local-1798611981956", "spark_version": "4.1.4"}');
INSERT INTO "attempt" VALUES(2014792953134462127,3,'f493bd857218c10bb0e7','declared','scheduler/deliver','["sftp://partner.example.com/in/spend.csv"]',1772362800000,NULL,NULL,'succeeded','{"run_id": "0b6d2c1e-52f3-4c57-9a40-6f1d8e7a3b25", "tool": "https://example.com/scheduler"}');
CREATE TABLE check_result (
    rule TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    description TEXT NOT NULL,
    status TEXT NOT NULL,
    message TEXT NOT NULL,
    violations INTEGER NOT NULL, -- all of them, though only the first are kept
    checked INTEGER NOT NULL,
    since INTEGER NOT NULL -- the first of the checks in a row that gave this status
);
INSERT INTO "check_result" VALUES('no-cycles','no_cycles','No cycle may touch the catalogue.','passed','No cycle touches any of 9 datasets.',0,1798708775123,1798708775123);
CREATE TABLE check_violation (
    rule TEXT NOT NULL REFERENCES check_result ON DELETE CASCADE,
    position INTEGER NOT NULL,
    dataset TEXT, -- a graph name
    column TEXT,
    message TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (rule, position)
) WITHOUT ROWID;
CREATE TABLE connection (name TEXT PRIMARY KEY, dialect TEXT NOT NULL);
INSERT INTO "connection" VALUES('wh','snowflake');
CREATE TABLE dataset (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    columns TEXT NOT NULL DEFAULT '[]', -- [name, type] as described; edges may name more
    complete INTEGER NOT NULL DEFAULT 0,
    ordered INTEGER NOT NULL DEFAULT 0,
    location TEXT,
    format TEXT,
    partitions TEXT NOT NULL DEFAULT '[]',
    objects INTEGER,
    bytes INTEGER,
    dropped INTEGER NOT NULL DEFAULT 0,
    changed INTEGER -- log time of the last description or drop
, pruned INTEGER, pruned_position INTEGER);
INSERT INTO "dataset" VALUES(1,'dw.s.orders@wh','table','[["id", "int"], ["email", "string"], ["amount", "int"]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359260000,NULL,NULL);
INSERT INTO "dataset" VALUES(2,'s3://landing/orders/','directory','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "dataset" VALUES(3,'dw.s."Big orders"@wh','view','[["id", null], ["amount", null]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359320000,NULL,NULL);
INSERT INTO "dataset" VALUES(4,'dw.s.spend@wh','table','[["email", null], ["total", null]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359380000,NULL,NULL);
INSERT INTO "dataset" VALUES(5,'s3://exports/spend/','directory','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "dataset" VALUES(6,'file:///srv/example/in/','directory','[["id", "int"], ["amount", "int"]]',0,0,NULL,'csv','[]',NULL,NULL,0,1798612017376,NULL,NULL);
INSERT INTO "dataset" VALUES(7,'file:///srv/example/totals/','directory','[["id", "int"], ["total", "bigint"]]',0,0,NULL,'parquet','[]',NULL,NULL,0,1798612017376,NULL,NULL);
INSERT INTO "dataset" VALUES(8,'sftp://partner.example.com/in/spend.csv','file','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "dataset" VALUES(9,'Spend overview','table','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL,NULL,NULL);
CREATE TABLE dataset_source (
    dataset INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source,
    PRIMARY KEY (dataset, source)
) WITHOUT ROWID;
INSERT INTO "dataset_source" VALUES(1,1);
INSERT INTO "dataset_source" VALUES(3,1);
INSERT INTO "dataset_source" VALUES(4,1);
INSERT INTO "dataset_source" VALUES(9,4);
CREATE TABLE declared_dataset (
    dataset INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source,
    facts TEXT NOT NULL, -- by the names of `dataset`'s columns
    columns TEXT NOT NULL, -- name -> type
    annotations TEXT NOT NULL, -- column, or '' for the dataset -> [description, owner, tags]
    PRIMARY KEY (dataset, source)
) WITHOUT ROWID;
INSERT INTO "declared_dataset" VALUES(9,4,'{"kind": "dashboard"}','{}','{"": [null, "finance", []]}');
CREATE TABLE declared_statement (
    statement INTEGER PRIMARY KEY REFERENCES statement ON DELETE CASCADE,
    runs INTEGER NOT NULL,
    failed_runs INTEGER NOT NULL,
    details TEXT NOT NULL,
    annotation TEXT NOT NULL
);
INSERT INTO "declared_statement" VALUES(7,0,0,'{}','[null, null, []]');
CREATE TABLE dissolved (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE edge (
    statement INTEGER NOT NULL REFERENCES statement ON DELETE CASCADE,
    source_dataset INTEGER NOT NULL REFERENCES dataset,
    source_column TEXT NOT NULL,
    target_dataset INTEGER NOT NULL REFERENCES dataset,
    target_column TEXT,
    kind TEXT NOT NULL,
    expression TEXT,
    derived INTEGER NOT NULL DEFAULT 0 -- from a row of `load`
);
INSERT INTO "edge" VALUES(2,1,'amount',3,'amount','identity','amount',0);
INSERT INTO "edge" VALUES(2,1,'id',3,'id','identity','id',0);
INSERT INTO "edge" VALUES(2,1,'amount',3,NULL,'filter',NULL,0);
INSERT INTO "edge" VALUES(3,1,'email',4,'email','identity','email',0);
INSERT INTO "edge" VALUES(3,1,'amount',4,'total','aggregation','SUM(amount)',0);
INSERT INTO "edge" VALUES(3,1,'email',4,NULL,'group_by',NULL,0);
INSERT INTO "edge" VALUES(4,4,'email',5,'email','identity','email',0);
INSERT INTO "edge" VALUES(4,4,'total',5,'total','identity','total',0);
INSERT INTO "edge" VALUES(5,6,'id',7,'id','identity',NULL,0);
INSERT INTO "edge" VALUES(5,6,'amount',7,'total','aggregation','sum(amount)',0);
INSERT INTO "edge" VALUES(5,6,'id',7,NULL,'group_by',NULL,0);
CREATE TABLE emptied (
    dataset TEXT NOT NULL,
    source INTEGER NOT NULL REFERENCES source,
    operation TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (dataset, source, operation)
) WITHOUT ROWID;
INSERT INTO "emptied" VALUES('dw.s.orders@wh',1,'CREATE',1772359200000);
CREATE TABLE former_graph (outline TEXT NOT NULL);
CREATE TABLE history (
    key INTEGER NOT NULL,
    object INTEGER NOT NULL,
    query INTEGER NOT NULL,
    started INTEGER,
    duration INTEGER,
    user TEXT,
    outcome TEXT NOT NULL
);
INSERT INTO "history" VALUES(-4367595226339891188,1,1,1772359200000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(516804011906780832,1,2,1772359260000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(8111794050866312484,1,3,1772359320000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(5904294959336262579,1,4,1772359380000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(-2158645330639353251,1,5,1772359440000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(7465067902432795418,1,6,1772359500000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(-7792838383608281707,1,7,1772359560000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(7316746519320350044,1,8,1772359620000,NULL,'ETL','unknown');
INSERT INTO "history" VALUES(-8059048429018125938,1,9,1772359680000,NULL,'ETL','unknown');
CREATE TABLE history_by_day (
    source INTEGER NOT NULL REFERENCES source,
    query INTEGER NOT NULL,
    day TEXT NOT NULL,
    user TEXT NOT NULL,
    outcome TEXT NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (source, query, day, user, outcome)
) WITHOUT ROWID;
CREATE TABLE load (
    statement INTEGER NOT NULL REFERENCES statement ON DELETE CASCADE,
    source_dataset INTEGER NOT NULL,
    source_column TEXT NOT NULL,
    target_dataset INTEGER NOT NULL,
    target_column TEXT,
    kind TEXT NOT NULL,
    expression TEXT
);
INSERT INTO "load" VALUES(1,2,'$3 of 3',1,'amount','identity',NULL);
INSERT INTO "load" VALUES(1,2,'$2 of 3',1,'email','identity',NULL);
INSERT INTO "load" VALUES(1,2,'$1 of 3',1,'id','identity',NULL);
CREATE TABLE mirror (
    guid TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    parent TEXT, -- the guid of a column's dataset, or of a column lineage's process
    key TEXT, -- of the process, if an atlas-bridge published this process or column lineage
    stamp TEXT NOT NULL, -- stands for all that a listing tells of it
    facts TEXT NOT NULL,
    mine INTEGER NOT NULL, -- this store has had it. That stays, so that what it retires does not come back
    round INTEGER NOT NULL, -- the last pull that found it
    read INTEGER NOT NULL -- the last that read it. A pull is known by the time of its start
);
INSERT INTO "mirror" VALUES('60848b8c-ab83-4fb5-affd-640bd36fc107','dataset',NULL,NULL,'11acdf142cb33c779db8','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774649, "admin"], "is_file": false, "kind": "dashboard", "labels": [], "name": "Spend overview", "owner": "finance", "position": null, "qualified_name": "Spend overview", "tags": [], "types": ["bridge_dataset", "DataSet", "bridge_files", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('b12f8aac-04aa-4bbd-acf3-db6f68a7e6ba','dataset',NULL,NULL,'a839052951cfa25e331a','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774631, "admin"], "is_file": false, "kind": null, "labels": [], "name": "wh", "owner": null, "position": null, "qualified_name": "wh", "tags": [], "types": ["rdbms_instance", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('62a29368-da64-4f48-8055-b3894b0f864d','dataset',NULL,NULL,'a839052951cfa25e331a','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774631, "admin"], "is_file": false, "kind": null, "labels": [], "name": "dw", "owner": null, "position": null, "qualified_name": "dw@wh", "tags": [], "types": ["rdbms_db", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('5c87580e-0ab9-47c6-9125-b3575b01f618','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "VIEW", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "VIEW", "labels": [], "name": "Big orders", "owner": null, "position": null, "qualified_name": "dw.s.\"Big orders\"@wh", "tags": [], "types": ["rdbms_table", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('bf5694ef-265b-495d-b410-c5cac22c3b57','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "TABLE", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "TABLE", "labels": [], "name": "orders", "owner": null, "position": null, "qualified_name": "dw.s.orders@wh", "tags": [], "types": ["rdbms_table", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('9ec444b6-79c0-46b6-bf64-4125dfa2d8f6','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "TABLE", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "TABLE", "labels": [], "name": "spend", "owner": null, "position": null, "qualified_name": "dw.s.spend@wh", "tags": [], "types": ["rdbms_table", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('8e814451-45cb-4e58-9b22-265a552659d3','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "in", "owner": null, "position": null, "qualified_name": "file:///srv/example/in@primary", "tags": [], "types": ["fs_path", "DataSet", "Path", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('b56fbd8a-615f-492b-a354-1d6ae4271a28','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "totals", "owner": null, "position": null, "qualified_name": "file:///srv/example/totals@primary", "tags": [], "types": ["fs_path", "DataSet", "Path", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('d57a5c31-4c2e-43ff-bbc2-d56e97656e7f','dataset',NULL,NULL,'a839052951cfa25e331a','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774631, "admin"], "is_file": false, "kind": null, "labels": [], "name": "exports", "owner": null, "position": null, "qualified_name": "s3://exports@primary", "tags": [], "types": ["aws_s3_v2_bucket", "aws_s3_v2_base", "aws_s3_v2_container", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('58b423b0-c046-45c1-b006-021a64f9f7fa','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "spend", "owner": null, "position": null, "qualified_name": "s3://exports/spend/@primary", "tags": [], "types": ["bridge_s3_directory", "aws_s3_v2_directory", "bridge_files", "aws_s3_v2_object", "aws_s3_v2_container", "Path", "aws_s3_v2_base", "aws_s3_v2_contained", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('dc1e5dd4-20eb-49ad-acbe-b5c03eeb8ee6','dataset',NULL,NULL,'a839052951cfa25e331a','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774631, "admin"], "is_file": false, "kind": null, "labels": [], "name": "landing", "owner": null, "position": null, "qualified_name": "s3://landing@primary", "tags": [], "types": ["aws_s3_v2_bucket", "aws_s3_v2_base", "aws_s3_v2_container", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('7dc7b033-9f5d-4618-994f-e7553e3a9dd8','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "orders", "owner": null, "position": null, "qualified_name": "s3://landing/orders/@primary", "tags": [], "types": ["bridge_s3_directory", "aws_s3_v2_directory", "bridge_files", "aws_s3_v2_object", "aws_s3_v2_container", "Path", "aws_s3_v2_base", "aws_s3_v2_contained", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('9001f32f-8743-4068-bb31-9a4c7b6a0a11','dataset',NULL,NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774639, "admin", 1798708774639, "admin"], "is_file": true, "kind": "sftp", "labels": [], "name": "spend.csv", "owner": null, "position": null, "qualified_name": "sftp://partner.example.com/in/spend.csv", "tags": [], "types": ["bridge_ftp_path", "bridge_dataset", "DataSet", "bridge_files", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('7954e5c4-8015-45ff-b30a-41a7ab70976c','column','5c87580e-0ab9-47c6-9125-b3575b01f618',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "id", "owner": null, "position": null, "qualified_name": "dw.s.\"Big orders\".id@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('8e48a633-9656-4e16-8b43-b3cb5facc04f','column','5c87580e-0ab9-47c6-9125-b3575b01f618',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "amount", "owner": null, "position": null, "qualified_name": "dw.s.\"Big orders\".amount@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('d08725da-9302-4bd6-8626-1d98cf4aed92','column','bf5694ef-265b-495d-b410-c5cac22c3b57',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "int", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "id", "owner": null, "position": null, "qualified_name": "dw.s.orders.id@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('d6a74c7e-8609-452c-a99e-6d86bb6d8ac3','column','bf5694ef-265b-495d-b410-c5cac22c3b57',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "string", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "email", "owner": null, "position": null, "qualified_name": "dw.s.orders.email@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('87e359ce-0227-4db8-8319-fb5a106cc7f3','column','bf5694ef-265b-495d-b410-c5cac22c3b57',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "int", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "amount", "owner": null, "position": null, "qualified_name": "dw.s.orders.amount@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('8cf7e485-3bf9-4f63-b355-448701ccc252','column','9ec444b6-79c0-46b6-bf64-4125dfa2d8f6',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "email", "owner": null, "position": null, "qualified_name": "dw.s.spend.email@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('9fa8765e-d4fd-48b2-8ed9-9f4624c045d7','column','9ec444b6-79c0-46b6-bf64-4125dfa2d8f6',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "total", "owner": null, "position": null, "qualified_name": "dw.s.spend.total@wh", "tags": [], "types": ["rdbms_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('f888163c-b37f-4323-ac11-ed32a63b40f3','column','8e814451-45cb-4e58-9b22-265a552659d3',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "int", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "int", "labels": [], "name": "id", "owner": null, "position": null, "qualified_name": "file:///srv/example/in#id@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('e43c8a6f-e4cb-4e0d-b388-23f133fb2c60','column','8e814451-45cb-4e58-9b22-265a552659d3',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "int", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "int", "labels": [], "name": "amount", "owner": null, "position": null, "qualified_name": "file:///srv/example/in#amount@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('42dbd7db-7e55-44ad-bee5-e370d24de2c0','column','b56fbd8a-615f-492b-a354-1d6ae4271a28',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "int", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "int", "labels": [], "name": "id", "owner": null, "position": null, "qualified_name": "file:///srv/example/totals#id@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('8e40224f-55c4-4521-8538-3cd450129fbe','column','b56fbd8a-615f-492b-a354-1d6ae4271a28',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": "bigint", "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": "bigint", "labels": [], "name": "total", "owner": null, "position": null, "qualified_name": "file:///srv/example/totals#total@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('5abd886d-c0c8-49e8-ae04-16fb3b8b1586','column','58b423b0-c046-45c1-b006-021a64f9f7fa',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "email", "owner": null, "position": null, "qualified_name": "s3://exports/spend/#email@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('731ae3ef-4bcd-4c83-b1cf-409d2507605b','column','58b423b0-c046-45c1-b006-021a64f9f7fa',NULL,'1431f1d6bf886e8a2fab','{"bridge": true, "business": {}, "data_type": null, "description": null, "history": [1798708774631, "admin", 1798708774639, "admin"], "is_file": false, "kind": null, "labels": [], "name": "total", "owner": null, "position": null, "qualified_name": "s3://exports/spend/#total@primary", "tags": [], "types": ["bridge_column", "DataSet", "Asset", "Referenceable"]}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('90d5b230-9f71-4544-9dd4-27c51b810483','process',NULL,'29259698832b864f2489','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('617770b2-4400-4677-8524-b01e1c7b2d74','process',NULL,'29259698832b864f2489','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('1fb6b213-711f-48cd-8cfd-4b2fc2fd6083','process',NULL,'29259698832b864f2489','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('89601e5b-06c4-4d40-a5d7-984d7bf73a80','process',NULL,'4c09fd5369feaec06f69','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('108dd009-4f5d-4a0e-bb38-3a895d9f1c06','process',NULL,'8e684455cf57a06c25a0','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('4f51c824-5e68-4e3e-ad98-50c9d92d2633','process',NULL,'8e684455cf57a06c25a0','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('a59314b3-8a6d-4344-9d5d-f35eeecad5d0','process',NULL,'8e684455cf57a06c25a0','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('7cd20ffe-63eb-4eb0-90ac-67ea3b009afc','process',NULL,'9ff36b1db029f1df421c','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('441a407c-5e8e-4ab1-bf70-7e52ab0cc436','process',NULL,'9ff36b1db029f1df421c','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('859c09ea-3cd8-440f-b4a6-5e776f431bc1','process',NULL,'9ff36b1db029f1df421c','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('fe885179-a4c0-4223-9de7-2e4efb39cdbf','process',NULL,'ad58fad7000bcd179474','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('0430b1d3-4044-435e-a1f4-2db4375100a5','process',NULL,'f493bd857218c10bb0e7','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('1dc0cf15-8714-4818-965f-0b0fa109d100','process',NULL,'f71c1bc2c08f7cf71588','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('b9ae22dd-f124-465e-874c-97a900a37390','process',NULL,'f71c1bc2c08f7cf71588','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
INSERT INTO "mirror" VALUES('9f18aa65-5395-4b11-8c54-44aa50da3ce5','process',NULL,'f71c1bc2c08f7cf71588','3d6a0d1ba91cf4d80482','{}',1,1798708774712,1798708774712);
CREATE TABLE naming (place TEXT PRIMARY KEY, settings TEXT NOT NULL);
INSERT INTO "naming" VALUES('','{"connections": {"wh": {"dialect": "snowflake", "database": null, "schema": null, "ignore_case": false, "aliases": {"addresses": [], "catalogs": [], "schemas": {}}}}, "stages": {"wh": {}}, "folders": {"log": {}, "spool": {}, "events": {}, "declared": {}}, "scans": {}, "sources": {"log": "wh", "spool": null, "events": null, "declared": null}, "path_patterns": []}');
INSERT INTO "naming" VALUES('atlas:http://atlas.example.com','{"namespace": "primary", "s3_scheme": "s3", "hive": {}}');
CREATE TABLE object (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES source, -- the last to read it
    name TEXT NOT NULL UNIQUE,
    note TEXT NOT NULL DEFAULT '',
    rolled_up_before INTEGER -- its records before this time are counted in history_by_day
);
INSERT INTO "object" VALUES(1,1,'/srv/project/logs/day-1.jsonl@wh','["1735:1798704036930504920", "46403fb5572807f2f48c", "1028fa0a6fad54daa0d2", 9, 1734303425, [52, 1772359680000, null], false]',NULL);
INSERT INTO "object" VALUES(2,2,'/srv/project/spool/local-1798611981956-28bab003-000001.jsonl','1125:1798704036930504920',NULL);
INSERT INTO "object" VALUES(3,3,'/srv/project/events/run.jsonl','447:1798704036930504920',NULL);
CREATE TABLE own_run (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL, -- a source's name, or the name of a task that is no source
    started INTEGER NOT NULL,
    duration INTEGER, -- unknown while it runs, and if it was killed
    outcome TEXT NOT NULL, -- unknown while it runs, and if it was told to stop
    error TEXT,
    figures TEXT NOT NULL DEFAULT '{}',
    problems TEXT NOT NULL DEFAULT '[]',
    kind TEXT NOT NULL DEFAULT 'source', -- of the configuration; 'command' for a location given by hand; or 'task'
    ticket TEXT -- while it runs, the lock that shows that it does
);
INSERT INTO "own_run" VALUES(1,'log',1798708773611,724,'succeeded',NULL,'{"files_read": 1, "files_unchanged": 0, "statements": 9, "with_lineage": 4, "views": 0, "failed": 0, "repeated": 0, "waiting": 1}','[]','source',NULL);
INSERT INTO "own_run" VALUES(2,'spool',1798708774337,118,'succeeded',NULL,'{"files_read": 1, "files_unchanged": 0, "statements": 1, "with_lineage": 1, "views": 0, "failed": 0, "repeated": 0, "waiting": 0}','[]','source',NULL);
INSERT INTO "own_run" VALUES(3,'events',1798708774457,6,'succeeded',NULL,'{"files_read": 1, "files_unchanged": 0, "statements": 1, "with_lineage": 1, "views": 0, "failed": 0, "repeated": 0, "waiting": 0}','[]','source',NULL);
INSERT INTO "own_run" VALUES(4,'declared',1798708774465,25,'succeeded',NULL,'{"files_read": 1, "files_unchanged": 0, "statements": 1, "with_lineage": 1, "views": 0, "described": 1, "failed": 0, "repeated": 0, "waiting": 0}','[]','source',NULL);
INSERT INTO "own_run" VALUES(5,'publish',1798708774558,93,'succeeded',NULL,'{"created": 42, "updated": 0, "unchanged": 0, "rejected": 0, "waiting": 0, "annotated": 1, "withdrawn": 0, "types_installed": 20, "to_send": 0}','[]','task',NULL);
INSERT INTO "own_run" VALUES(6,'pull',1798708774689,57,'succeeded',NULL,'{"entities": {"read": 26, "new": 41, "changed": 0, "withdrawn": 0}, "datasets": 9, "columns": 13, "processes": 0, "column_edges": 0, "terms": 0}','[]','task',NULL);
CREATE TABLE own_total (
    kind TEXT NOT NULL,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (kind, task, state)
) WITHOUT ROWID;
INSERT INTO "own_total" VALUES('source','declared','succeeded',1);
INSERT INTO "own_total" VALUES('source','events','succeeded',1);
INSERT INTO "own_total" VALUES('source','log','succeeded',1);
INSERT INTO "own_total" VALUES('source','spool','succeeded',1);
INSERT INTO "own_total" VALUES('task','publish','succeeded',1);
INSERT INTO "own_total" VALUES('task','pull','succeeded',1);
CREATE TABLE pending_move (
    place TEXT NOT NULL,
    entity TEXT NOT NULL,
    move TEXT NOT NULL,
    PRIMARY KEY (place, entity)
) WITHOUT ROWID;
CREATE TABLE process (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, job TEXT);
INSERT INTO "process" VALUES(1,'4c09fd5369feaec06f69','query',NULL);
INSERT INTO "process" VALUES(2,'29259698832b864f2489','query',NULL);
INSERT INTO "process" VALUES(3,'8e684455cf57a06c25a0','query',NULL);
INSERT INTO "process" VALUES(4,'f71c1bc2c08f7cf71588','query',NULL);
INSERT INTO "process" VALUES(5,'9ff36b1db029f1df421c','spark','total orders');
INSERT INTO "process" VALUES(6,'f493bd857218c10bb0e7','declared','scheduler/deliver');
INSERT INTO "process" VALUES(7,'ad58fad7000bcd179474','declared','refresh dashboard');
CREATE TABLE process_dataset (
    process INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
    output INTEGER NOT NULL,
    dataset INTEGER NOT NULL REFERENCES dataset,
    PRIMARY KEY (process, output, dataset)
) WITHOUT ROWID;
INSERT INTO "process_dataset" VALUES(2,0,1);
INSERT INTO "process_dataset" VALUES(3,0,1);
INSERT INTO "process_dataset" VALUES(1,1,1);
INSERT INTO "process_dataset" VALUES(1,0,2);
INSERT INTO "process_dataset" VALUES(2,1,3);
INSERT INTO "process_dataset" VALUES(4,0,4);
INSERT INTO "process_dataset" VALUES(7,0,4);
INSERT INTO "process_dataset" VALUES(3,1,4);
INSERT INTO "process_dataset" VALUES(6,0,5);
INSERT INTO "process_dataset" VALUES(4,1,5);
INSERT INTO "process_dataset" VALUES(5,0,6);
INSERT INTO "process_dataset" VALUES(5,1,7);
INSERT INTO "process_dataset" VALUES(6,1,8);
INSERT INTO "process_dataset" VALUES(7,1,9);
CREATE TABLE pulled (
    guid TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    qualified_name TEXT NOT NULL,
    dataset TEXT NOT NULL, -- a graph name
    column TEXT NOT NULL, -- '' stands for the dataset itself
    ours INTEGER NOT NULL,
    kind TEXT, -- of a dataset
    data_type TEXT, -- of a column
    position INTEGER, -- of a column
    description TEXT,
    owner TEXT,
    tags TEXT NOT NULL DEFAULT '[]', -- [name, inherited, propagates]
    labels TEXT NOT NULL DEFAULT '[]',
    business TEXT NOT NULL DEFAULT '{}', -- {set: {attribute: value}}
    created INTEGER,
    created_by TEXT,
    updated INTEGER,
    updated_by TEXT
);
INSERT INTO "pulled" VALUES('42dbd7db-7e55-44ad-bee5-e370d24de2c0','bridge_column','file:///srv/example/totals#id@primary','file:///srv/example/totals/','id',1,NULL,'int',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('58b423b0-c046-45c1-b006-021a64f9f7fa','bridge_s3_directory','s3://exports/spend/@primary','s3://exports/spend/','',1,'directory',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('5abd886d-c0c8-49e8-ae04-16fb3b8b1586','bridge_column','s3://exports/spend/#email@primary','s3://exports/spend/','email',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('5c87580e-0ab9-47c6-9125-b3575b01f618','rdbms_table','dw.s."Big orders"@wh','dw.s."Big orders"@wh','',1,'view',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('60848b8c-ab83-4fb5-affd-640bd36fc107','bridge_dataset','Spend overview','Spend overview','',1,'dashboard',NULL,NULL,NULL,'finance','[]','[]','{}',1798708774631,'admin',1798708774649,'admin');
INSERT INTO "pulled" VALUES('731ae3ef-4bcd-4c83-b1cf-409d2507605b','bridge_column','s3://exports/spend/#total@primary','s3://exports/spend/','total',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('7954e5c4-8015-45ff-b30a-41a7ab70976c','rdbms_column','dw.s."Big orders".id@wh','dw.s."Big orders"@wh','id',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('7dc7b033-9f5d-4618-994f-e7553e3a9dd8','bridge_s3_directory','s3://landing/orders/@primary','s3://landing/orders/','',1,'directory',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('87e359ce-0227-4db8-8319-fb5a106cc7f3','rdbms_column','dw.s.orders.amount@wh','dw.s.orders@wh','amount',1,NULL,'int',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('8cf7e485-3bf9-4f63-b355-448701ccc252','rdbms_column','dw.s.spend.email@wh','dw.s.spend@wh','email',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('8e40224f-55c4-4521-8538-3cd450129fbe','bridge_column','file:///srv/example/totals#total@primary','file:///srv/example/totals/','total',1,NULL,'bigint',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('8e48a633-9656-4e16-8b43-b3cb5facc04f','rdbms_column','dw.s."Big orders".amount@wh','dw.s."Big orders"@wh','amount',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('8e814451-45cb-4e58-9b22-265a552659d3','fs_path','file:///srv/example/in@primary','file:///srv/example/in/','',1,'directory',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('9001f32f-8743-4068-bb31-9a4c7b6a0a11','bridge_ftp_path','sftp://partner.example.com/in/spend.csv','sftp://partner.example.com/in/spend.csv','',1,'file',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774639,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('9ec444b6-79c0-46b6-bf64-4125dfa2d8f6','rdbms_table','dw.s.spend@wh','dw.s.spend@wh','',1,'table',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('9fa8765e-d4fd-48b2-8ed9-9f4624c045d7','rdbms_column','dw.s.spend.total@wh','dw.s.spend@wh','total',1,NULL,NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('b56fbd8a-615f-492b-a354-1d6ae4271a28','fs_path','file:///srv/example/totals@primary','file:///srv/example/totals/','',1,'directory',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('bf5694ef-265b-495d-b410-c5cac22c3b57','rdbms_table','dw.s.orders@wh','dw.s.orders@wh','',1,'table',NULL,NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('d08725da-9302-4bd6-8626-1d98cf4aed92','rdbms_column','dw.s.orders.id@wh','dw.s.orders@wh','id',1,NULL,'int',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('d6a74c7e-8609-452c-a99e-6d86bb6d8ac3','rdbms_column','dw.s.orders.email@wh','dw.s.orders@wh','email',1,NULL,'string',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('e43c8a6f-e4cb-4e0d-b388-23f133fb2c60','bridge_column','file:///srv/example/in#amount@primary','file:///srv/example/in/','amount',1,NULL,'int',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
INSERT INTO "pulled" VALUES('f888163c-b37f-4323-ac11-ed32a63b40f3','bridge_column','file:///srv/example/in#id@primary','file:///srv/example/in/','id',1,NULL,'int',NULL,NULL,NULL,'[]','[]','{}',1798708774631,'admin',1798708774639,'admin');
CREATE TABLE pulled_edge (
    guid TEXT NOT NULL, -- of the entity that draws it
    process TEXT NOT NULL REFERENCES pulled_process ON DELETE CASCADE,
    source_dataset TEXT NOT NULL,
    source_column TEXT NOT NULL,
    target_dataset TEXT NOT NULL,
    target_column TEXT,
    kind TEXT NOT NULL,
    expression TEXT
);
CREATE TABLE pulled_end (
    process TEXT NOT NULL REFERENCES pulled_process ON DELETE CASCADE,
    output INTEGER NOT NULL,
    dataset TEXT NOT NULL,
    PRIMARY KEY (process, output, dataset)
) WITHOUT ROWID;
CREATE TABLE pulled_process (
    guid TEXT PRIMARY KEY,
    type TEXT NOT NULL,
    name TEXT NOT NULL,
    operation TEXT,
    text TEXT,
    started INTEGER,
    duration INTEGER,
    user TEXT
);
CREATE TABLE query (
    id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    type TEXT NOT NULL,
    shape TEXT NOT NULL,
    text TEXT NOT NULL
);
INSERT INTO "query" VALUES(1,'d90e5f4b8093c84c1d61','ddl','24e4c5b13429df6a','create table orders (id int, email string, amount int)');
INSERT INTO "query" VALUES(2,'4a0f6142b6a957614ab8','copy','44dd5a0a24655aea','copy into orders from ''s3://landing/orders/dt=2026-03-01/''');
INSERT INTO "query" VALUES(3,'f3dfac59d972757da346','ddl','56b1d4a6536414d4','create view "Big orders" as select id, amount from orders where amount > ?');
INSERT INTO "query" VALUES(4,'c321759649bd6ab0b73d','ddl','4e36f0d0400ffd18','create table spend as select email, sum(amount) as total from orders group by 1');
INSERT INTO "query" VALUES(5,'196485c2008013d15c6f','unload','6f262427c6bc0a28','copy into ''s3://exports/spend/'' from (select email, total from spend)');
INSERT INTO "query" VALUES(6,'4a5d6ada0b645a7d5456','select','c2dfe1c773607afa','select total from spend');
INSERT INTO "query" VALUES(7,'e394dd0f0e0ac1e123d7','ddl','d7449ece6bfd380b','create temporary table picked as select email from orders');
INSERT INTO "query" VALUES(8,'dcaa66d9b2a9cbc0ac3e','other','a8402858d4f1e1d2','begin');
INSERT INTO "query" VALUES(9,'87dc044b79bbb27dae23','dml','b0cbbb904c8957a9','insert into mailing (email) select email from picked');
CREATE TABLE query_change (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    dataset TEXT NOT NULL,
    column TEXT NOT NULL, -- '' stands for the table itself, if the statement has no lineage
    tests INTEGER NOT NULL, -- the column chooses rows; otherwise it is set
    PRIMARY KEY (query, dataset, column, tests)
) WITHOUT ROWID;
CREATE TABLE query_read (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    dataset TEXT NOT NULL, -- a graph name; a dataset that is only read is not in the graph
    column TEXT NOT NULL, -- '' stands for the dataset itself
    PRIMARY KEY (query, dataset, column)
) WITHOUT ROWID;
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(7,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','amount');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','amount');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','email');
INSERT INTO "query_read" VALUES(7,'dw.s.orders@wh','email');
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','id');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','');
INSERT INTO "query_read" VALUES(6,'dw.s.spend@wh','');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','email');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','total');
INSERT INTO "query_read" VALUES(6,'dw.s.spend@wh','total');
INSERT INTO "query_read" VALUES(2,'s3://landing/orders/','');
CREATE TABLE query_write (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    user TEXT NOT NULL,
    process TEXT NOT NULL, -- its key, which outlasts the process's row when logs are read again
    PRIMARY KEY (process, query, user)
) WITHOUT ROWID;
CREATE TABLE retired_edge (
    statement INTEGER NOT NULL REFERENCES statement ON DELETE CASCADE,
    source_dataset INTEGER NOT NULL,
    source_column TEXT NOT NULL,
    target_dataset INTEGER NOT NULL,
    target_column TEXT,
    kind TEXT NOT NULL,
    expression TEXT,
    is_load INTEGER NOT NULL -- it came from `load`, and not from `edge`
);
CREATE TABLE retired_end (
    process INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
    output INTEGER NOT NULL,
    dataset INTEGER NOT NULL REFERENCES dataset,
    PRIMARY KEY (process, output, dataset)
) WITHOUT ROWID;
CREATE TABLE retirement (settled TEXT, history_row INTEGER, history_key INTEGER);
INSERT INTO "retirement" VALUES('[35, null]',9,-8059048429018125938);
CREATE TABLE run (
    statement INTEGER NOT NULL REFERENCES statement ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (statement, key)
) WITHOUT ROWID;
INSERT INTO "run" VALUES(5,-9129753396733008280);
INSERT INTO "run" VALUES(4,-2158645330639353251);
INSERT INTO "run" VALUES(1,516804011906780832);
INSERT INTO "run" VALUES(6,2014792953134462127);
INSERT INTO "run" VALUES(3,5904294959336262579);
INSERT INTO "run" VALUES(2,8111794050866312484);
CREATE TABLE scan (
    dataset INTEGER PRIMARY KEY REFERENCES dataset ON DELETE CASCADE,
    columns TEXT NOT NULL,
    partitions TEXT NOT NULL,
    gone_columns TEXT NOT NULL, -- {name: since}
    fields INTEGER NOT NULL, -- how many of the columns are in the files, if they stand in that order there
    format TEXT,
    objects INTEGER,
    bytes INTEGER,
    modified INTEGER,
    gone INTEGER
);
CREATE TABLE schema_version (
    dataset INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
    time INTEGER NOT NULL, -- in the log, or of a scanned dataset's newest file
    columns TEXT NOT NULL, -- {name: type}
    PRIMARY KEY (dataset, source, time)
) WITHOUT ROWID;
INSERT INTO "schema_version" VALUES(1,1,1772359200000,'{"id": "int", "email": "string", "amount": "int"}');
INSERT INTO "schema_version" VALUES(3,1,1772359320000,'{"id": null, "amount": null}');
INSERT INTO "schema_version" VALUES(4,1,1772359380000,'{"email": null, "total": null}');
CREATE TABLE seen (key INTEGER PRIMARY KEY, object INTEGER NOT NULL);
INSERT INTO "seen" VALUES(-8059048429018125938,1);
INSERT INTO "seen" VALUES(-7792838383608281707,1);
INSERT INTO "seen" VALUES(-4367595226339891188,1);
INSERT INTO "seen" VALUES(-2158645330639353251,1);
INSERT INTO "seen" VALUES(516804011906780832,1);
INSERT INTO "seen" VALUES(5904294959336262579,1);
INSERT INTO "seen" VALUES(7316746519320350044,1);
INSERT INTO "seen" VALUES(7465067902432795418,1);
INSERT INTO "seen" VALUES(8111794050866312484,1);
CREATE TABLE source (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, clock INTEGER);
INSERT INTO "source" VALUES(1,'log',1772359680000);
INSERT INTO "source" VALUES(2,'spool',NULL);
INSERT INTO "source" VALUES(3,'events',NULL);
INSERT INTO "source" VALUES(4,'declared',NULL);
CREATE TABLE source_scope (
    source INTEGER NOT NULL REFERENCES source,
    scope TEXT NOT NULL,
    PRIMARY KEY (source, scope)
) WITHOUT ROWID;
INSERT INTO "source_scope" VALUES(1,'catalog:wh');
INSERT INTO "source_scope" VALUES(1,'reader:/srv/project/logs@wh');
INSERT INTO "source_scope" VALUES(1,'sessions:wh');
INSERT INTO "source_scope" VALUES(2,'files:/srv/project/spool');
INSERT INTO "source_scope" VALUES(3,'files:/srv/project/events');
INSERT INTO "source_scope" VALUES(3,'openlineage:ended');
CREATE TABLE state (scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (scope, key));
INSERT INTO "state" VALUES('sessions:wh','session:open','{"version":1,"value":["Session",1772359680000,3,["Defaults",null,["tuple"]],["dict",["tuple","@temp.dw.s.picked",["Temp",["KnownTable",["DatasetKind","table"],["tuple",["Column","email",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],["Contents",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"]],["frozenset"],true,["tuple"],false],["tuple",["Text","d7449ece6bfd380b","create temporary table picked as select email from orders"]],false],1772359560000,"CTAS",["tuple",-7792838383608281707,1772359560000,null,"ETL","unknown"],null,false,["frozenset"]]]],["dict"],["dict"],["OpenTransaction",["list",["Level",null,["Defaults",null,["tuple"]],["list",["Flowed",["Flow","INSERT","dw.s.mailing",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"]],["frozenset"],true,["tuple"],false],"create temporary table picked as select email from orders;\ninsert into mailing (email) select email from picked","49d6d123a45ed902e2cc",false,false],["tuple",-8059048429018125938,1772359680000,null,"ETL","unknown"]]],["dict",["tuple",["tuple","recent","dw.s.orders"],["Recent","1",1772359200000,null,["tuple",["Flowed",["Flow","COPY","dw.s.orders",["Relation",["frozenset",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]]],["tuple",["Output","id",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$1 of 3",["EdgeKind","identity"]]],null],["Output","email",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$2 of 3",["EdgeKind","identity"]]],null],["Output","amount",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$3 of 3",["EdgeKind","identity"]]],null]],["frozenset"],true,["tuple"],false],"copy into orders from ''s3://landing/orders/dt=2026-03-01/''","44dd5a0a24655aea",false,false],["tuple",516804011906780832,1772359260000,null,"ETL","unknown"]],["Flowed",["Flow","VIEW","dw.s.\"Big orders\"",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","id",["frozenset",["Source","dw.s.orders","id",["EdgeKind","identity"]]],"id"],["Output","amount",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","identity"]]],"amount"]],["frozenset",["Source","dw.s.orders","amount",["EdgeKind","filter"]]],true,["tuple"],false],"create view \"Big orders\" as select id, amount from orders where amount > ?","56b1d4a6536414d4",true,false],["tuple",8111794050866312484,1772359320000,null,"ETL","unknown"]],["Flowed",["Flow","CTAS","dw.s.spend",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"],["Output","total",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","aggregation"]]],"SUM(amount)"]],["frozenset",["Source","dw.s.orders","email",["EdgeKind","group_by"]]],true,["tuple"],false],"create table spend as select email, sum(amount) as total from orders group by 1","4e36f0d0400ffd18",true,false],["tuple",5904294959336262579,1772359380000,null,"ETL","unknown"]]],"1",false,false]]]]],false,false,0,null],null,true,1772359560000]}');
INSERT INTO "state" VALUES('sessions:wh','recent:dw.s."Big orders"','{"version":1,"value":["Recent","1",1772359320000,null,["tuple",["Flowed",["Flow","VIEW","dw.s.\"Big orders\"",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","id",["frozenset",["Source","dw.s.orders","id",["EdgeKind","identity"]]],"id"],["Output","amount",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","identity"]]],"amount"]],["frozenset",["Source","dw.s.orders","amount",["EdgeKind","filter"]]],true,["tuple"],false],"create view \"Big orders\" as select id, amount from orders where amount > ?","56b1d4a6536414d4",true,false],["tuple",8111794050866312484,1772359320000,null,"ETL","unknown"]]],"1",false,false]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s.orders','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","table"],["tuple",["Column","id","int"],["Column","email","string"],["Column","amount","int"]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s."Big orders"','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","view"],["tuple",["Column","id",null],["Column","amount",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s.spend','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","table"],["tuple",["Column","email",null],["Column","total",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('reader:/srv/project/logs@wh','contents','[[9, 1734303425]]');
INSERT INTO "state" VALUES('openlineage:ended','run 0b6d2c1e-52f3-4c57-9a40-6f1d8e7a3b25','[[["input","s3://exports","spend/"],["output","sftp://partner.example.com","/in/spend.csv"]],{"COMPLETE":[1772362800000,1772362800000]},{"job":[1772362800000,"scheduler/deliver"],"name":[1772362800000,"deliver"],"run_id":[1772362800000,"0b6d2c1e-52f3-4c57-9a40-6f1d8e7a3b25"],"tool":[1772362800000,"https://example.com/scheduler"]},1]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','server','ad13c49e-de74-4fb1-a3ff-7faaff6fdee4');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_dataset Spend overview','["4ef9f4e2cf74b25c163a", "60848b8c-ab83-4fb5-affd-640bd36fc107", {"name": "Spend overview"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_instance wh','["5073803cc145ffb8448b", "b12f8aac-04aa-4bbd-acf3-db6f68a7e6ba", {"name": "wh", "rdbms_type": "snowflake"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_db dw@wh','["ad27ecb60d0dbf7cac81", "62a29368-da64-4f48-8055-b3894b0f864d", {"name": "dw"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s."Big orders"@wh','["10f7f11837ecd800ea8c", "5c87580e-0ab9-47c6-9125-b3575b01f618", {"name": "Big orders", "name_path": "dw.s.\"Big orders\"", "type": "VIEW", "column_list": "complete, 915e7d01"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s."Big orders".id@wh','["849fcf89f8f9a7cfbac2", "7954e5c4-8015-45ff-b30a-41a7ab70976c", {"name": "id"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s."Big orders".amount@wh','["dd390bfd30b38b6ca753", "8e48a633-9656-4e16-8b43-b3cb5facc04f", {"name": "amount"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s.orders@wh','["bcefd0eecb221013b137", "bf5694ef-265b-495d-b410-c5cac22c3b57", {"name": "orders", "name_path": "dw.s.orders", "type": "TABLE", "column_list": "complete, 397c36dc"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.id@wh','["494b1629f99da47bdba5", "d08725da-9302-4bd6-8626-1d98cf4aed92", {"name": "id", "data_type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.email@wh','["7a51d0b9565b289a54c5", "d6a74c7e-8609-452c-a99e-6d86bb6d8ac3", {"name": "email", "data_type": "string"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.amount@wh','["1af1138d9b7978beb3c7", "87e359ce-0227-4db8-8319-fb5a106cc7f3", {"name": "amount", "data_type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s.spend@wh','["baf8fa9dee8329653300", "9ec444b6-79c0-46b6-bf64-4125dfa2d8f6", {"name": "spend", "name_path": "dw.s.spend", "type": "TABLE", "column_list": "complete, d02855a4"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.spend.email@wh','["9c707782f40a045443d5", "8cf7e485-3bf9-4f63-b355-448701ccc252", {"name": "email"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.spend.total@wh','["a5d79f40a7e6547fa15c", "9fa8765e-d4fd-48b2-8ed9-9f4624c045d7", {"name": "total"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','fs_path file:///srv/example/in@primary','["ef5b6e0432586a74ced4", "8e814451-45cb-4e58-9b22-265a552659d3", {"name": "in", "path": "file:///srv/example/in", "isFile": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/in#id@primary','["9924245dad5d6d09e6a2", "f888163c-b37f-4323-ac11-ed32a63b40f3", {"name": "id", "type": "int", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/in#amount@primary','["ff3862d64ca2de21d27b", "e43c8a6f-e4cb-4e0d-b388-23f133fb2c60", {"name": "amount", "type": "int", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','fs_path file:///srv/example/totals@primary','["4ba0d7ac4931b1c5a759", "b56fbd8a-615f-492b-a354-1d6ae4271a28", {"name": "totals", "path": "file:///srv/example/totals", "isFile": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/totals#id@primary','["90e3c0741b779b64d111", "42dbd7db-7e55-44ad-bee5-e370d24de2c0", {"name": "id", "type": "int", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/totals#total@primary','["3299fb164d71aa169714", "8e40224f-55c4-4521-8538-3cd450129fbe", {"name": "total", "type": "bigint", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_bucket s3://exports@primary','["5baca0619149b0dea6c6", "d57a5c31-4c2e-43ff-bbc2-d56e97656e7f", {"name": "exports"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_directory s3://exports/spend/@primary','["48e0dcf1ac52aa75eb6c", "58b423b0-c046-45c1-b006-021a64f9f7fa", {"name": "spend"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column s3://exports/spend/#email@primary','["e7d03eda9dc4c931b21b", "5abd886d-c0c8-49e8-ae04-16fb3b8b1586", {"name": "email", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column s3://exports/spend/#total@primary','["5a5b7db062fb5a8da354", "731ae3ef-4bcd-4c83-b1cf-409d2507605b", {"name": "total", "isPartitionKey": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_bucket s3://landing@primary','["ed6bd0d75dfbe093434d", "dc1e5dd4-20eb-49ad-acbe-b5c03eeb8ee6", {"name": "landing"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_directory s3://landing/orders/@primary','["e904059f490355f58f56", "7dc7b033-9f5d-4618-994f-e7553e3a9dd8", {"name": "orders"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_ftp_server sftp://partner.example.com','["378241b50af1d3febc8b", "8d96ef95-3969-4b48-83ad-69f437a2ad85", {"name": "partner.example.com"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_ftp_path sftp://partner.example.com/in/spend.csv','["8c26f119de68d6b1579d", "9001f32f-8743-4068-bb31-9a4c7b6a0a11", {"name": "spend.csv"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:29259698832b864f2489:fba63407','["8bbfcc14570791034dca", "90d5b230-9f71-4544-9dd4-27c51b810483", {"name": "VIEW Big orders", "lastRunTime": 1772359320000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:29259698832b864f2489:fba63407:95b8cd3da2ffc483eb7b','["228f5e4a6df5a4cf3502", "617770b2-4400-4677-8524-b01e1c7b2d74", {"name": "amount (VIEW Big orders)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:29259698832b864f2489:fba63407:bd1f671a1c46fb742c16','["c5fca81cd0f5e4b49c6f", "1fb6b213-711f-48cd-8cfd-4b2fc2fd6083", {"name": "id (VIEW Big orders)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:4c09fd5369feaec06f69:f83826d9','["107e355e25fae6751e56", "89601e5b-06c4-4d40-a5d7-984d7bf73a80", {"name": "COPY orders", "lastRunTime": 1772359260000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:8e684455cf57a06c25a0:577d6238','["61197248b03a014c98dc", "108dd009-4f5d-4a0e-bb38-3a895d9f1c06", {"name": "CTAS spend", "lastRunTime": 1772359380000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:8e684455cf57a06c25a0:577d6238:d3c72d6884e500cb7d05','["6eb9893ed982e43a419c", "4f51c824-5e68-4e3e-ad98-50c9d92d2633", {"name": "email (CTAS spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:8e684455cf57a06c25a0:577d6238:29d5d0f4d762d4afad47','["391329c0c33af49a9802", "a59314b3-8a6d-4344-9d5d-f35eeecad5d0", {"name": "total (CTAS spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_spark_job spark:9ff36b1db029f1df421c:0010c14e','["e86545aeb4327a45dfd5", "7cd20ffe-63eb-4eb0-90ac-67ea3b009afc", {"name": "total orders: totals", "lastRunTime": 1798612000750}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage spark:9ff36b1db029f1df421c:0010c14e:6ae756dfacef6a089d3a','["81534a0c698ab51cab37", "441a407c-5e8e-4ab1-bf70-7e52ab0cc436", {"name": "id (total orders: totals)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage spark:9ff36b1db029f1df421c:0010c14e:4b8c3b5e48fe31dfab73','["0d8b65f817fea6f5b418", "859c09ea-3cd8-440f-b4a6-5e776f431bc1", {"name": "total (total orders: totals)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_declared_job declared:ad58fad7000bcd179474:c25ed69f','["5453c8a4b5c237a8cb48", "fe885179-a4c0-4223-9de7-2e4efb39cdbf", {"name": "refresh dashboard", "lastRunTime": 0}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_declared_job declared:f493bd857218c10bb0e7:6f05e183','["5b15900d996a64b3df4b", "0430b1d3-4044-435e-a1f4-2db4375100a5", {"name": "deliver", "lastRunTime": 1772362800000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:f71c1bc2c08f7cf71588:8bfc4a35','["ef26f6980eb4071ca62c", "1dc0cf15-8714-4818-965f-0b0fa109d100", {"name": "UNLOAD spend", "lastRunTime": 1772359440000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:f71c1bc2c08f7cf71588:8bfc4a35:faa3dd9892541e112f38','["d0f4ca62059d72c17e7f", "b9ae22dd-f124-465e-874c-97a900a37390", {"name": "email (UNLOAD spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:f71c1bc2c08f7cf71588:8bfc4a35:e82a03291335355f0421','["cd99571999e221dfbe5c", "9f18aa65-5395-4b11-8c54-44aa50da3ce5", {"name": "total (UNLOAD spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com annotations','bridge_dataset Spend overview','["60848b8c-ab83-4fb5-affd-640bd36fc107", {"owner": "finance"}, {"description": [], "owner": ["finance"], "tags": []}]');
INSERT INTO "state" VALUES('pull','round','1798708774712');
INSERT INTO "state" VALUES('pull','finished','1798708774712');
INSERT INTO "state" VALUES('pull','supertypes','{}');
CREATE TABLE statement (
    id INTEGER PRIMARY KEY,
    process INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
    source INTEGER REFERENCES source,
    digest TEXT NOT NULL,
    name TEXT NOT NULL,
    operation TEXT,
    text TEXT,
    shape TEXT NOT NULL,
    replaces INTEGER NOT NULL,
    partial INTEGER NOT NULL,
    last_position INTEGER NOT NULL DEFAULT 0, -- orders runs that have no time, or the same one
    last_started INTEGER,
    last_duration INTEGER,
    last_user TEXT,
    last_outcome TEXT, retired TEXT, retired_at INTEGER, lost_run INTEGER NOT NULL DEFAULT 0,
    UNIQUE (process, digest, source)
);
INSERT INTO "statement" VALUES(1,1,1,'08d22c1b6d355464e05b','COPY orders','COPY','copy into orders from ''s3://landing/orders/dt=2026-03-01/''','44dd5a0a24655aea',0,0,1,1772359260000,NULL,'ETL','unknown',NULL,NULL,0);
INSERT INTO "statement" VALUES(2,2,1,'3be0274da4689cca3ea9','VIEW Big orders','VIEW','create view "Big orders" as select id, amount from orders where amount > ?','56b1d4a6536414d4',1,0,2,1772359320000,NULL,'ETL','unknown',NULL,NULL,0);
INSERT INTO "statement" VALUES(3,3,1,'7e2d039e1eb279671ead','CTAS spend','CTAS','create table spend as select email, sum(amount) as total from orders group by 1','4e36f0d0400ffd18',1,0,3,1772359380000,NULL,'ETL','unknown',NULL,NULL,0);
INSERT INTO "statement" VALUES(4,4,1,'355c262ff0e338f07bc6','UNLOAD spend','UNLOAD','copy into ''s3://exports/spend/'' from (select email, total from spend)','6f262427c6bc0a28',0,0,4,1772359440000,NULL,'ETL','unknown',NULL,NULL,0);
INSERT INTO "statement" VALUES(5,5,2,'75a98a1c577fe95955c5','total orders: totals','WRITE',NULL,'overwrite',1,0,5,1798612000750,16626,'etl','succeeded',NULL,NULL,0);
INSERT INTO "statement" VALUES(6,6,3,'cadc16e8790a750ddf06','deliver',NULL,NULL,'',0,0,6,1772362800000,NULL,NULL,'succeeded',NULL,NULL,0);
INSERT INTO "statement" VALUES(7,7,4,'eeab69e1d88d67622d3a','refresh dashboard',NULL,NULL,'',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,0);
CREATE TABLE term (
    guid TEXT PRIMARY KEY,
    glossary TEXT NOT NULL,
    glossary_guid TEXT NOT NULL,
    name TEXT NOT NULL,
    description TEXT,
    categories TEXT NOT NULL DEFAULT '[]',
    details TEXT NOT NULL DEFAULT '{}', -- such as abbreviation, usage, examples and synonyms
    updated INTEGER
);
CREATE TABLE term_use (
    term TEXT NOT NULL REFERENCES term ON DELETE CASCADE,
    entity TEXT NOT NULL, -- a guid
    PRIMARY KEY (term, entity)
) WITHOUT ROWID;
CREATE INDEX process_by_dataset ON process_dataset (dataset, output);
CREATE INDEX derived_edge ON edge (derived) WHERE derived;
CREATE INDEX edge_by_statement ON edge (statement);
CREATE INDEX edge_by_source ON edge (source_dataset, source_column);
CREATE INDEX edge_by_target ON edge (target_dataset, target_column);
CREATE INDEX load_by_statement ON load (statement);
CREATE INDEX run_by_key ON run (key);
CREATE INDEX attempt_by_process ON attempt (process, started);
CREATE INDEX pulled_by_name ON pulled (dataset, column);
CREATE INDEX pulled_end_by_dataset ON pulled_end (dataset, output);
CREATE INDEX pulled_edge_by_guid ON pulled_edge (guid);
CREATE INDEX pulled_edge_by_process ON pulled_edge (process);
CREATE INDEX pulled_edge_by_source ON pulled_edge (source_dataset, source_column);
CREATE INDEX pulled_edge_by_target ON pulled_edge (target_dataset, target_column);
CREATE INDEX term_by_entity ON term_use (entity);
CREATE INDEX mirror_by_role ON mirror (role, parent);
CREATE INDEX mirror_by_key ON mirror (key) WHERE key NOT NULL;
CREATE TRIGGER process_becomes_ours AFTER INSERT ON process BEGIN
    DELETE FROM pulled_process WHERE guid IN (SELECT guid FROM mirror WHERE key = NEW.key);
    UPDATE mirror SET mine = 1 WHERE key = NEW.key;
END;
CREATE INDEX own_run_by_task ON own_run (task, started);
CREATE INDEX own_run_running ON own_run (ticket) WHERE ticket NOT NULL;
CREATE INDEX retired_statement ON statement (process) WHERE retired NOT NULL;
CREATE INDEX retired_edge_by_statement ON retired_edge (statement);
CREATE INDEX retired_end_by_dataset ON retired_end (dataset, output);
CREATE VIEW any_end AS SELECT * FROM process_dataset UNION ALL SELECT * FROM retired_end;
CREATE INDEX pruned_dataset ON dataset (id) WHERE pruned NOT NULL;
CREATE TRIGGER statement_added AFTER INSERT ON statement WHEN new.source NOT NULL
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;
CREATE TRIGGER statement_ran AFTER UPDATE OF last_started, last_position, source ON statement
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;
CREATE TRIGGER statement_deleted AFTER DELETE ON statement WHEN old.source NOT NULL
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;
CREATE TRIGGER run_deleted AFTER DELETE ON run
BEGIN
    UPDATE statement SET lost_run = 1 WHERE id = old.statement AND NOT lost_run AND last_started NOT NULL;
    UPDATE retirement SET settled = NULL WHERE settled NOT NULL;
END;
CREATE INDEX read_by_dataset ON query_read (dataset, column);
CREATE INDEX history_by_time ON history (started);
CREATE INDEX history_by_query ON history (query);
CREATE INDEX old_history_by_query ON history_by_day (query);
CREATE INDEX change_by_dataset ON query_change (dataset, column);
CREATE INDEX write_by_query ON query_write (query);
COMMIT;
