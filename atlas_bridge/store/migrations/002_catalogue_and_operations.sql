-- What `pull` brought from Atlas. It lies apart from the graph, and joins it by name, so it is never published.

-- A dataset or a column. Of one that we published, only what people wrote is kept.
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
CREATE INDEX pulled_by_name ON pulled (dataset, column);

-- A process that somebody else wrote. Its guid is its key.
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

CREATE TABLE pulled_end (
    process TEXT NOT NULL REFERENCES pulled_process ON DELETE CASCADE,
    output INTEGER NOT NULL,
    dataset TEXT NOT NULL,
    PRIMARY KEY (process, output, dataset)
) WITHOUT ROWID;
CREATE INDEX pulled_end_by_dataset ON pulled_end (dataset, output);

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
CREATE INDEX pulled_edge_by_guid ON pulled_edge (guid);
CREATE INDEX pulled_edge_by_process ON pulled_edge (process);
CREATE INDEX pulled_edge_by_source ON pulled_edge (source_dataset, source_column);
CREATE INDEX pulled_edge_by_target ON pulled_edge (target_dataset, target_column);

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
CREATE INDEX term_by_entity ON term_use (entity);

-- What Atlas last said of each entity. The tables above are made from this one at the end of each pull.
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
CREATE INDEX mirror_by_role ON mirror (role, parent);
CREATE INDEX mirror_by_key ON mirror (key) WHERE key NOT NULL;

-- A process that another store published gives way as soon as this one has it too.
CREATE TRIGGER process_becomes_ours AFTER INSERT ON process BEGIN
    DELETE FROM pulled_process WHERE guid IN (SELECT guid FROM mirror WHERE key = NEW.key);
    UPDATE mirror SET mine = 1 WHERE key = NEW.key;
END;

-- Our own runs: one row for each source, publish, pull or export.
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
CREATE INDEX own_run_by_task ON own_run (task, started);
CREATE INDEX own_run_running ON own_run (ticket) WHERE ticket NOT NULL;

-- How many runs have ended in each way, since old rows of own_run are deleted.
CREATE TABLE own_total (
    kind TEXT NOT NULL,
    task TEXT NOT NULL,
    state TEXT NOT NULL,
    runs INTEGER NOT NULL,
    PRIMARY KEY (kind, task, state)
) WITHOUT ROWID;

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

-- The settings that made the names: of the graph under '', and in each Atlas under the scope of its ledger.
CREATE TABLE naming (place TEXT PRIMARY KEY, settings TEXT NOT NULL);

-- The graph's shape when other settings were first seen. Sources may drop old names before `rename` has moved them.
CREATE TABLE former_graph (outline TEXT NOT NULL);

-- What `rename` has done in the store, and has yet to do in an Atlas.
CREATE TABLE pending_move (
    place TEXT NOT NULL,
    entity TEXT NOT NULL,
    move TEXT NOT NULL,
    PRIMARY KEY (place, entity)
) WITHOUT ROWID;

CREATE INDEX read_by_dataset ON query_read (dataset, column);
CREATE INDEX history_by_time ON history (started);
CREATE INDEX history_by_query ON history (query);
CREATE INDEX old_history_by_query ON history_by_day (query);

-- What a statement does to its own table that no lineage shows, as INSERT ... VALUES or DELETE ... WHERE does.
CREATE TABLE query_change (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    dataset TEXT NOT NULL,
    column TEXT NOT NULL, -- '' stands for the table itself, if the statement has no lineage
    tests INTEGER NOT NULL, -- the column chooses rows; otherwise it is set
    PRIMARY KEY (query, dataset, column, tests)
) WITHOUT ROWID;
CREATE INDEX change_by_dataset ON query_change (dataset, column);

-- A dataset's complete list of columns, each time that a source gave a new one.
CREATE TABLE schema_version (
    dataset INTEGER NOT NULL REFERENCES dataset ON DELETE CASCADE,
    source INTEGER NOT NULL REFERENCES source ON DELETE CASCADE,
    time INTEGER NOT NULL, -- in the log, or of a scanned dataset's newest file
    columns TEXT NOT NULL, -- {name: type}
    PRIMARY KEY (dataset, source, time)
) WITHOUT ROWID;

-- Which process a user's query ran, once its rows have left `history` and so no longer meet those of `run`.
CREATE TABLE query_write (
    query INTEGER NOT NULL REFERENCES query ON DELETE CASCADE,
    user TEXT NOT NULL,
    process TEXT NOT NULL, -- its key, which outlasts the process's row when logs are read again
    PRIMARY KEY (process, query, user)
) WITHOUT ROWID;
CREATE INDEX write_by_query ON query_write (query);

-- What was rolled up before this table existed can only be matched by its shape, and by what it reads.
INSERT OR IGNORE INTO query_write
SELECT query.id, old.user, process.key
FROM (SELECT DISTINCT source, query, user FROM history_by_day WHERE outcome != 'failed') old
JOIN query ON query.id = old.query
JOIN statement ON statement.shape = query.shape AND statement.source = old.source
JOIN process ON process.id = statement.process
WHERE NOT EXISTS (
    SELECT 1 FROM process_dataset JOIN dataset ON dataset.id = process_dataset.dataset
    WHERE process = process.id AND NOT output AND NOT EXISTS (
        SELECT 1 FROM query_read WHERE query_read.query = query.id AND query_read.dataset = dataset.name));

-- What `verify` last found, for each rule of the configuration.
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

CREATE TABLE check_violation (
    rule TEXT NOT NULL REFERENCES check_result ON DELETE CASCADE,
    position INTEGER NOT NULL,
    dataset TEXT, -- a graph name
    column TEXT,
    message TEXT NOT NULL,
    path TEXT NOT NULL,
    PRIMARY KEY (rule, position)
) WITHOUT ROWID;
