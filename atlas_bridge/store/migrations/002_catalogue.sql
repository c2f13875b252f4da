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
