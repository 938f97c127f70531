-- Format 1. docs/vault.md describes what is sealed under which key.

CREATE TABLE vault (
    format INTEGER NOT NULL,
    stretching TEXT NOT NULL,
    master_key BLOB NOT NULL
) STRICT;

CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    data_key BLOB NOT NULL,
    inner_key BLOB NOT NULL,
    records_seal BLOB NOT NULL,
    audit_head BLOB NOT NULL
) STRICT;

CREATE TABLE records (
    workspace TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (workspace, kind, id)
) STRICT;

CREATE TABLE audit (
    workspace TEXT NOT NULL,
    sequence INTEGER NOT NULL,
    previous BLOB NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (workspace, sequence)
) STRICT, WITHOUT ROWID;

CREATE VIRTUAL TABLE audit_words USING fts5(words, content = '', detail = none, columnsize = 0);
