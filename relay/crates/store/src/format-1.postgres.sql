-- Format 1. docs/vault.md describes what is sealed under which key.

CREATE TABLE vault (
    format BIGINT NOT NULL,
    stretching TEXT NOT NULL,
    master_key BYTEA NOT NULL
);

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    data_key BYTEA NOT NULL,
    inner_key BYTEA NOT NULL,
    records_seal BYTEA NOT NULL,
    audit_head BYTEA NOT NULL
) WITH (fillfactor = 50);

CREATE TABLE records (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (workspace, kind, id)
);

CREATE TABLE audit (
    workspace TEXT NOT NULL,
    sequence BIGINT NOT NULL,
    previous BYTEA NOT NULL,
    sealed BYTEA NOT NULL,
    PRIMARY KEY (workspace, sequence)
);

CREATE TABLE audit_words (
    rowid BIGINT PRIMARY KEY,
    words TEXT COLLATE "C" NOT NULL
);
CREATE INDEX ON audit_words USING gin (string_to_array(words, ' ')) WITH (gin_pending_list_limit = 256);

-- The rest is what relays tell each other. No backup holds it.

CREATE TABLE journal (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    revision BIGINT NOT NULL
);
CREATE INDEX ON journal (workspace, revision);

CREATE TABLE stash (
    id TEXT PRIMARY KEY,
    holder TEXT NOT NULL,
    expires BIGINT NOT NULL,
    sealed BYTEA NOT NULL
);
CREATE INDEX ON stash (holder, expires);

CREATE TABLE browsers (
    id TEXT PRIMARY KEY,
    relay INTEGER NOT NULL
);
