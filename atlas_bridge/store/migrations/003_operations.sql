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
