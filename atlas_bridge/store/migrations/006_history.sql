CREATE INDEX read_by_dataset ON query_read (dataset, column);
CREATE INDEX history_by_time ON history (started);
CREATE INDEX history_by_query ON history (query);
CREATE INDEX old_history_by_query ON history_by_day (query);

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
