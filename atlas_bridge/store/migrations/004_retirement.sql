-- A retired statement keeps its runs. Its edges, and the ends of a process with no other statement, are set aside.
ALTER TABLE statement ADD COLUMN retired TEXT; -- why
ALTER TABLE statement ADD COLUMN retired_at INTEGER; -- log time of the cause
CREATE INDEX retired_statement ON statement (process) WHERE retired NOT NULL;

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
CREATE INDEX retired_edge_by_statement ON retired_edge (statement);

CREATE TABLE retired_end (
    process INTEGER NOT NULL REFERENCES process ON DELETE CASCADE,
    output INTEGER NOT NULL,
    dataset INTEGER NOT NULL REFERENCES dataset,
    PRIMARY KEY (process, output, dataset)
) WITHOUT ROWID;
CREATE INDEX retired_end_by_dataset ON retired_end (dataset, output);

CREATE VIEW any_end AS SELECT * FROM process_dataset UNION ALL SELECT * FROM retired_end;

-- When a table last lost its rows to a statement that has no lineage. By name, as the graph may not have it yet.
CREATE TABLE emptied (
    dataset TEXT NOT NULL,
    source INTEGER NOT NULL REFERENCES source,
    operation TEXT NOT NULL,
    time INTEGER NOT NULL,
    PRIMARY KEY (dataset, source, operation)
) WITHOUT ROWID;

ALTER TABLE source ADD COLUMN clock INTEGER; -- the newest time in its history

-- `prune` deleted the dataset, and so retired the statements that had touched it by this log time, or position.
ALTER TABLE dataset ADD COLUMN pruned INTEGER;
ALTER TABLE dataset ADD COLUMN pruned_position INTEGER;
CREATE INDEX pruned_dataset ON dataset (id) WHERE pruned NOT NULL;

-- One row. `settled` has the settings of the last pass, for as long as nothing that it judged by has changed.
CREATE TABLE retirement (settled TEXT, history_row INTEGER, history_key INTEGER);
INSERT INTO retirement VALUES (NULL, NULL, NULL);

CREATE TRIGGER statement_added AFTER INSERT ON statement WHEN new.source NOT NULL
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;

CREATE TRIGGER statement_ran AFTER UPDATE OF last_started, last_position, source ON statement
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;

CREATE TRIGGER statement_deleted AFTER DELETE ON statement WHEN old.source NOT NULL
BEGIN UPDATE retirement SET settled = NULL WHERE settled NOT NULL; END;

-- The run that was taken back may have been the statement's last.
ALTER TABLE statement ADD COLUMN lost_run INTEGER NOT NULL DEFAULT 0;
CREATE TRIGGER run_deleted AFTER DELETE ON run
BEGIN
    UPDATE statement SET lost_run = 1 WHERE id = old.statement AND NOT lost_run AND last_started NOT NULL;
    UPDATE retirement SET settled = NULL WHERE settled NOT NULL;
END;

-- The scopes of `state` that a source has saved. Some also tell what it reads: see store/handover.py.
CREATE TABLE source_scope (
    source INTEGER NOT NULL REFERENCES source,
    scope TEXT NOT NULL,
    PRIMARY KEY (source, scope)
) WITHOUT ROWID;

-- Until now that was not noted, but a source's objects and datasets show it.
INSERT OR IGNORE INTO source_scope
WITH reader AS (
    SELECT DISTINCT scope, rtrim(scope, replace(scope, '@', '')) AS head FROM state WHERE scope GLOB 'reader:*'
), feed AS (
    SELECT scope, substr(head, 8, length(head) - 8) AS location, substr(scope, length(head)) AS ending FROM reader
)
SELECT source.id, scope FROM feed JOIN source ON source.name = location
UNION SELECT object.source, scope FROM feed JOIN object ON substr(object.name, -length(ending)) = ending
    AND (substr(object.name, 1, length(location)) = location
         OR (object.name = 'history' || ending AND (location GLOB 'athena*' OR location GLOB 'redshift:*')))
    WHERE location NOT IN (SELECT name FROM source)
UNION SELECT dataset_source.source, state.scope FROM state JOIN dataset ON dataset.name = state.key
    JOIN dataset_source ON dataset_source.dataset = dataset.id
    WHERE state.scope GLOB 'scan:*' AND dataset_source.source NOT IN (
        SELECT source FROM statement WHERE source NOT NULL UNION SELECT source FROM declared_dataset)
UNION SELECT source, scope FROM (SELECT DISTINCT source FROM object WHERE source IN (SELECT source FROM attempt)),
    (SELECT DISTINCT scope FROM state WHERE scope GLOB 'openlineage:*' OR scope GLOB 'transfers:*');

-- A log record or a job's run is stored for one source. These others have read it as well.
CREATE TABLE also_seen (
    key INTEGER NOT NULL,
    source INTEGER NOT NULL REFERENCES source,
    PRIMARY KEY (key, source)
) WITHOUT ROWID;

-- Tables that turned out to be scaffolding, and left no other trace. They may have been published before that.
CREATE TABLE dissolved (name TEXT PRIMARY KEY) WITHOUT ROWID;
