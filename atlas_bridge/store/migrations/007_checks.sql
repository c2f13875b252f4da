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
