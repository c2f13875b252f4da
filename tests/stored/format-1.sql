PRAGMA application_id = 1098138226;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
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
);
INSERT INTO "dataset" VALUES(1,'dw.s.orders@wh','table','[["id", "int"], ["email", "string"], ["amount", "int"]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359260000);
INSERT INTO "dataset" VALUES(2,'s3://landing/orders/','directory','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL);
INSERT INTO "dataset" VALUES(3,'dw.s."Big orders"@wh','view','[["id", null], ["amount", null]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359320000);
INSERT INTO "dataset" VALUES(4,'dw.s.spend@wh','table','[["email", null], ["total", null]]',1,1,NULL,NULL,'[]',NULL,NULL,0,1772359380000);
INSERT INTO "dataset" VALUES(5,'s3://exports/spend/','directory','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL);
INSERT INTO "dataset" VALUES(6,'file:///srv/example/in/','directory','[["id", "int"], ["amount", "int"]]',0,0,NULL,'csv','[]',NULL,NULL,0,1798612017376);
INSERT INTO "dataset" VALUES(7,'file:///srv/example/totals/','directory','[["id", "int"], ["total", "bigint"]]',0,0,NULL,'parquet','[]',NULL,NULL,0,1798612017376);
INSERT INTO "dataset" VALUES(8,'sftp://partner.example.com/in/spend.csv','file','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL);
INSERT INTO "dataset" VALUES(9,'Spend overview','table','[]',0,0,NULL,NULL,'[]',NULL,NULL,0,NULL);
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
CREATE TABLE object (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES source, -- the last to read it
    name TEXT NOT NULL UNIQUE,
    note TEXT NOT NULL DEFAULT '',
    rolled_up_before INTEGER -- its records before this time are counted in history_by_day
);
INSERT INTO "object" VALUES(1,1,'/srv/project/logs/day-1.jsonl@wh','["1735:1798612038071128601", "46403fb5572807f2f48c", "1028fa0a6fad54daa0d2", 9, 1734303425, [52, 1772359680000, null]]',NULL);
INSERT INTO "object" VALUES(2,2,'/srv/project/spool/local-1798611981956-28bab003-000001.jsonl','1125:1798612038071402213',NULL);
INSERT INTO "object" VALUES(3,3,'/srv/project/events/run.jsonl','447:1798612038071495177',NULL);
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
CREATE TABLE query_read (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    dataset TEXT NOT NULL, -- a graph name; a dataset that is only read is not in the graph
    column TEXT NOT NULL, -- '' stands for the dataset itself
    PRIMARY KEY (query, dataset, column)
) WITHOUT ROWID;
INSERT INTO "query_read" VALUES(2,'s3://landing/orders/','');
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','amount');
INSERT INTO "query_read" VALUES(3,'dw.s.orders@wh','id');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','amount');
INSERT INTO "query_read" VALUES(4,'dw.s.orders@wh','email');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','email');
INSERT INTO "query_read" VALUES(5,'dw.s.spend@wh','total');
INSERT INTO "query_read" VALUES(6,'dw.s.spend@wh','');
INSERT INTO "query_read" VALUES(6,'dw.s.spend@wh','total');
INSERT INTO "query_read" VALUES(7,'dw.s.orders@wh','');
INSERT INTO "query_read" VALUES(7,'dw.s.orders@wh','email');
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
CREATE TABLE source (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO "source" VALUES(1,'log');
INSERT INTO "source" VALUES(2,'spool');
INSERT INTO "source" VALUES(3,'events');
INSERT INTO "source" VALUES(4,'declared');
CREATE TABLE state (scope TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (scope, key));
INSERT INTO "state" VALUES('sessions:wh','session:open','{"version":1,"value":["Session",1772359680000,3,["Defaults",null,["tuple"]],["dict",["tuple","@temp.dw.s.picked",["Temp",["KnownTable",["DatasetKind","table"],["tuple",["Column","email",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],["Contents",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"]],["frozenset"],true,["tuple"],false],["tuple",["Text","d7449ece6bfd380b","create temporary table picked as select email from orders"]],false],1772359560000,"CTAS",["tuple",-7792838383608281707,1772359560000,null,"ETL","unknown"],null,false,["frozenset"]]]],["dict"],["dict"],["OpenTransaction",["list",["Level",null,["Defaults",null,["tuple"]],["list",["Flowed",["Flow","INSERT","dw.s.mailing",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"]],["frozenset"],true,["tuple"],false],"create temporary table picked as select email from orders;\ninsert into mailing (email) select email from picked","49d6d123a45ed902e2cc",false,false],["tuple",-8059048429018125938,1772359680000,null,"ETL","unknown"]]],["dict",["tuple",["tuple","recent","dw.s.orders"],["Recent","1",1772359200000,null,["tuple",["Flowed",["Flow","COPY","dw.s.orders",["Relation",["frozenset",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]]],["tuple",["Output","id",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$1 of 3",["EdgeKind","identity"]]],null],["Output","email",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$2 of 3",["EdgeKind","identity"]]],null],["Output","amount",["frozenset",["Source",["Location","s3://landing/orders/dt=2026-03-01/",["PathForm","folder"]],"$3 of 3",["EdgeKind","identity"]]],null]],["frozenset"],true,["tuple"],false],"copy into orders from ''s3://landing/orders/dt=2026-03-01/''","44dd5a0a24655aea",false,false],["tuple",516804011906780832,1772359260000,null,"ETL","unknown"]],["Flowed",["Flow","VIEW","dw.s.\"Big orders\"",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","id",["frozenset",["Source","dw.s.orders","id",["EdgeKind","identity"]]],"id"],["Output","amount",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","identity"]]],"amount"]],["frozenset",["Source","dw.s.orders","amount",["EdgeKind","filter"]]],true,["tuple"],false],"create view \"Big orders\" as select id, amount from orders where amount > ?","56b1d4a6536414d4",true,false],["tuple",8111794050866312484,1772359320000,null,"ETL","unknown"]],["Flowed",["Flow","CTAS","dw.s.spend",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","email",["frozenset",["Source","dw.s.orders","email",["EdgeKind","identity"]]],"email"],["Output","total",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","aggregation"]]],"SUM(amount)"]],["frozenset",["Source","dw.s.orders","email",["EdgeKind","group_by"]]],true,["tuple"],false],"create table spend as select email, sum(amount) as total from orders group by 1","4e36f0d0400ffd18",true,false],["tuple",5904294959336262579,1772359380000,null,"ETL","unknown"]]],"1",false,false]]]]],false,false,0,null],null,true,1772359560000]}');
INSERT INTO "state" VALUES('sessions:wh','recent:dw.s."Big orders"','{"version":1,"value":["Recent","1",1772359320000,null,["tuple",["Flowed",["Flow","VIEW","dw.s.\"Big orders\"",["Relation",["frozenset","dw.s.orders"],["tuple",["Output","id",["frozenset",["Source","dw.s.orders","id",["EdgeKind","identity"]]],"id"],["Output","amount",["frozenset",["Source","dw.s.orders","amount",["EdgeKind","identity"]]],"amount"]],["frozenset",["Source","dw.s.orders","amount",["EdgeKind","filter"]]],true,["tuple"],false],"create view \"Big orders\" as select id, amount from orders where amount > ?","56b1d4a6536414d4",true,false],["tuple",8111794050866312484,1772359320000,null,"ETL","unknown"]]],"1",false,false]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s.orders','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","table"],["tuple",["Column","id","int"],["Column","email","string"],["Column","amount","int"]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s."Big orders"','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","view"],["tuple",["Column","id",null],["Column","amount",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('catalog:wh','table:dw.s.spend','{"version":1,"value":["Replayed",["KnownTable",["DatasetKind","table"],["tuple",["Column","email",null],["Column","total",null]],0,null,false,["OnCommit","preserve"],["Names",["frozenset"],false],true],null]}');
INSERT INTO "state" VALUES('reader:/srv/project/logs@wh','contents','[[9, 1734303425]]');
INSERT INTO "state" VALUES('openlineage:ended','run 0b6d2c1e-52f3-4c57-9a40-6f1d8e7a3b25','[[["input","s3://exports","spend/"],["output","sftp://partner.example.com","/in/spend.csv"]],{"COMPLETE":[1772362800000,1772362800000]},{"job":[1772362800000,"scheduler/deliver"],"name":[1772362800000,"deliver"],"run_id":[1772362800000,"0b6d2c1e-52f3-4c57-9a40-6f1d8e7a3b25"],"tool":[1772362800000,"https://example.com/scheduler"]},1]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','server','e4d68ab3-798f-4c1b-a8cb-e3d214f6c289');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_dataset Spend overview','["4ef9f4e2cf74b25c163a", "c0630823-be82-4cfd-ac10-c040af7cd420", {"name": "Spend overview"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_instance wh','["5073803cc145ffb8448b", "0a4ac6e8-5e91-40e8-9d94-dc52da405324", {"name": "wh", "rdbms_type": "snowflake"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_db dw@wh','["ad27ecb60d0dbf7cac81", "eb4b0e63-561d-4cda-a1d8-fc49dd4ee821", {"name": "dw"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s."Big orders"@wh','["10f7f11837ecd800ea8c", "a378f948-3300-4e74-ac75-1b5c6dc47a18", {"name": "Big orders", "name_path": "dw.s.\"Big orders\"", "type": "VIEW"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s."Big orders".id@wh','["849fcf89f8f9a7cfbac2", "698753b5-ab48-4bcc-b727-b03558acdeab", {"name": "id"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s."Big orders".amount@wh','["dd390bfd30b38b6ca753", "9564083c-8336-400a-b021-309634e77eb2", {"name": "amount"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s.orders@wh','["bcefd0eecb221013b137", "e021499f-02f6-4759-b2a1-24e3d418c272", {"name": "orders", "name_path": "dw.s.orders", "type": "TABLE"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.id@wh','["494b1629f99da47bdba5", "1b4d4d82-ac42-46ea-8b43-b48103f95dbf", {"name": "id", "data_type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.email@wh','["7a51d0b9565b289a54c5", "1f7dbd55-7657-44fb-a394-a94733e7176e", {"name": "email", "data_type": "string"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.orders.amount@wh','["1af1138d9b7978beb3c7", "9d3c62de-cdd3-4b66-8e3e-ed5129fdea78", {"name": "amount", "data_type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_table dw.s.spend@wh','["baf8fa9dee8329653300", "51704190-7a7b-42fa-8135-e47a02b59170", {"name": "spend", "name_path": "dw.s.spend", "type": "TABLE"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.spend.email@wh','["9c707782f40a045443d5", "be4f63d8-6336-4bf5-9819-d564c774c561", {"name": "email"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','rdbms_column dw.s.spend.total@wh','["a5d79f40a7e6547fa15c", "8422aa47-9827-4ed5-af45-7b63580088b8", {"name": "total"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','fs_path file:///srv/example/in@primary','["ef5b6e0432586a74ced4", "95e994e5-5e38-4543-b9e4-b9570d974a06", {"name": "in", "path": "file:///srv/example/in", "isFile": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/in#id@primary','["9924245dad5d6d09e6a2", "c360d8fd-f079-4dd9-a7cb-b8920b50e1f7", {"name": "id", "type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/in#amount@primary','["ff3862d64ca2de21d27b", "2638acdc-3d58-4b9d-b896-eef00ae5e41e", {"name": "amount", "type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','fs_path file:///srv/example/totals@primary','["4ba0d7ac4931b1c5a759", "f263254e-b6a7-44f1-8201-eac26766f40d", {"name": "totals", "path": "file:///srv/example/totals", "isFile": false}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/totals#id@primary','["90e3c0741b779b64d111", "79b30235-a95c-4367-94ba-7e3e75a57914", {"name": "id", "type": "int"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column file:///srv/example/totals#total@primary','["3299fb164d71aa169714", "56c87156-fd05-42ff-ba73-a02e1730d85d", {"name": "total", "type": "bigint"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_bucket s3://exports@primary','["5baca0619149b0dea6c6", "8b891b1f-e692-4c02-9900-f8e2a01eeef8", {"name": "exports"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_directory s3://exports/spend/@primary','["48e0dcf1ac52aa75eb6c", "3bb920fa-131a-4dcf-975b-05a24f206d28", {"name": "spend"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column s3://exports/spend/#email@primary','["e7d03eda9dc4c931b21b", "615e91cb-31a0-4194-9f97-1d527a82abea", {"name": "email"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column s3://exports/spend/#total@primary','["5a5b7db062fb5a8da354", "b94c0d4e-ed8a-496d-89ad-f284b8668679", {"name": "total"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_bucket s3://landing@primary','["ed6bd0d75dfbe093434d", "2b7582ad-2644-477d-b0bd-bb64836999cc", {"name": "landing"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','aws_s3_v2_directory s3://landing/orders/@primary','["e904059f490355f58f56", "bbd726f0-d724-4b4a-b887-d04f368fc6dc", {"name": "orders"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_ftp_server sftp://partner.example.com','["378241b50af1d3febc8b", "d3fb1994-ff60-49c1-aad1-71d74c4c0091", {"name": "partner.example.com"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_ftp_path sftp://partner.example.com/in/spend.csv','["8c26f119de68d6b1579d", "a4f027fa-473d-4f0f-9b32-a82071660f52", {"name": "spend.csv"}, 0]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:29259698832b864f2489:fba63407','["8bbfcc14570791034dca", "2b891d40-051a-4734-b7ba-5bf66a16a586", {"name": "VIEW Big orders", "lastRunTime": 1772359320000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:29259698832b864f2489:fba63407:95b8cd3da2ffc483eb7b','["228f5e4a6df5a4cf3502", "98b59382-5cec-48eb-9c16-a7059ba04ad8", {"name": "amount (VIEW Big orders)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:29259698832b864f2489:fba63407:bd1f671a1c46fb742c16','["c5fca81cd0f5e4b49c6f", "0f521c99-8677-4a9c-a173-7d479808a1cb", {"name": "id (VIEW Big orders)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:4c09fd5369feaec06f69:f83826d9','["107e355e25fae6751e56", "19ede6d1-7b71-44e3-a4e0-e4194ae6067d", {"name": "COPY orders", "lastRunTime": 1772359260000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:8e684455cf57a06c25a0:577d6238','["61197248b03a014c98dc", "c00d2dc5-d4b1-44e0-8350-d34193294771", {"name": "CTAS spend", "lastRunTime": 1772359380000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:8e684455cf57a06c25a0:577d6238:d3c72d6884e500cb7d05','["6eb9893ed982e43a419c", "67b353b6-93c8-4f13-b363-e48fc9631c2e", {"name": "email (CTAS spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:8e684455cf57a06c25a0:577d6238:29d5d0f4d762d4afad47','["391329c0c33af49a9802", "188f25b0-784e-49ec-9ebe-8bfba7ac1826", {"name": "total (CTAS spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_spark_job spark:9ff36b1db029f1df421c:0010c14e','["e86545aeb4327a45dfd5", "4cff6f10-5aba-488b-8290-e27820b7cdd4", {"name": "total orders: totals", "lastRunTime": 1798612000750}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage spark:9ff36b1db029f1df421c:0010c14e:6ae756dfacef6a089d3a','["81534a0c698ab51cab37", "c6ea0444-10b7-4179-9023-e6b8fe4c005e", {"name": "id (total orders: totals)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage spark:9ff36b1db029f1df421c:0010c14e:4b8c3b5e48fe31dfab73','["0d8b65f817fea6f5b418", "2bb83465-1eb4-4db8-91cc-a8643ff18b6b", {"name": "total (total orders: totals)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_declared_job declared:ad58fad7000bcd179474:c25ed69f','["5453c8a4b5c237a8cb48", "0aba2e59-44cb-4921-912d-d2065821d520", {"name": "refresh dashboard", "lastRunTime": 0}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_declared_job declared:f493bd857218c10bb0e7:6f05e183','["5b15900d996a64b3df4b", "b82ed692-14d6-4341-93a3-b46e46afe83e", {"name": "deliver", "lastRunTime": 1772362800000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_query query:f71c1bc2c08f7cf71588:8bfc4a35','["ef26f6980eb4071ca62c", "f1775e03-4022-485a-a464-0e713d35cb55", {"name": "UNLOAD spend", "lastRunTime": 1772359440000}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:f71c1bc2c08f7cf71588:8bfc4a35:faa3dd9892541e112f38','["d0f4ca62059d72c17e7f", "0e567806-d3d8-4926-8ed2-a9883d29a396", {"name": "email (UNLOAD spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com','bridge_column_lineage query:f71c1bc2c08f7cf71588:8bfc4a35:e82a03291335355f0421','["cd99571999e221dfbe5c", "4264b6c2-0056-4481-8f5e-65aa7618eb1e", {"name": "total (UNLOAD spend)"}, 2]');
INSERT INTO "state" VALUES('atlas:http://atlas.example.com annotations','bridge_dataset Spend overview','["c0630823-be82-4cfd-ac10-c040af7cd420", {"owner": "finance"}, {"description": [], "owner": ["finance"], "tags": []}]');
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
    last_outcome TEXT,
    UNIQUE (process, digest, source)
);
INSERT INTO "statement" VALUES(1,1,1,'08d22c1b6d355464e05b','COPY orders','COPY','copy into orders from ''s3://landing/orders/dt=2026-03-01/''','44dd5a0a24655aea',0,0,1,1772359260000,NULL,'ETL','unknown');
INSERT INTO "statement" VALUES(2,2,1,'3be0274da4689cca3ea9','VIEW Big orders','VIEW','create view "Big orders" as select id, amount from orders where amount > ?','56b1d4a6536414d4',1,0,2,1772359320000,NULL,'ETL','unknown');
INSERT INTO "statement" VALUES(3,3,1,'7e2d039e1eb279671ead','CTAS spend','CTAS','create table spend as select email, sum(amount) as total from orders group by 1','4e36f0d0400ffd18',1,0,3,1772359380000,NULL,'ETL','unknown');
INSERT INTO "statement" VALUES(4,4,1,'355c262ff0e338f07bc6','UNLOAD spend','UNLOAD','copy into ''s3://exports/spend/'' from (select email, total from spend)','6f262427c6bc0a28',0,0,4,1772359440000,NULL,'ETL','unknown');
INSERT INTO "statement" VALUES(5,5,2,'968ae87ddfbb378bf38b','total orders: totals','WRITE',NULL,'',0,0,5,1798612000750,16626,'etl','succeeded');
INSERT INTO "statement" VALUES(6,6,3,'cadc16e8790a750ddf06','deliver',NULL,NULL,'',0,0,6,1772362800000,NULL,NULL,'succeeded');
INSERT INTO "statement" VALUES(7,7,4,'eeab69e1d88d67622d3a','refresh dashboard',NULL,NULL,'',0,0,0,NULL,NULL,NULL,NULL);
CREATE INDEX process_by_dataset ON process_dataset (dataset, output);
CREATE INDEX derived_edge ON edge (derived) WHERE derived;
CREATE INDEX edge_by_statement ON edge (statement);
CREATE INDEX edge_by_source ON edge (source_dataset, source_column);
CREATE INDEX edge_by_target ON edge (target_dataset, target_column);
CREATE INDEX load_by_statement ON load (statement);
CREATE INDEX run_by_key ON run (key);
CREATE INDEX attempt_by_process ON attempt (process, started);
COMMIT;
