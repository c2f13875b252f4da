-- Our own runs: one row for each source, publish, pull or export.
CREATE TABLE own_run (
    id INTEGER PRIMARY KEY,
    task TEXT NOT NULL, -- a source's name, or the name of a task that is no source
    started INTEGER NOT NULL,
    duration INTEGER, -- unknown while it runs, and if it was killed
    outcome TEXT NOT NULL,
    error TEXT,
    figures TEXT NOT NULL DEFAULT '{}',
    problems TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX own_run_by_task ON own_run (task, started);
