-- How an imported test's file was read. Tests that were imported before this table was made have no row.
CREATE TABLE imports (
    experiment_id TEXT PRIMARY KEY REFERENCES experiments (id),
    source        TEXT NOT NULL,
    dataset_id    TEXT NOT NULL -- holds the file's other columns, and may since have been deleted; empty if it had none
);
{{frozen "imports" "TRUE"}}

-- Imported tests that were put away as mistakes.
CREATE TABLE archivals (
    experiment_id TEXT PRIMARY KEY REFERENCES experiments (id),
    at            {{time}} NOT NULL,
    actor         TEXT NOT NULL,
    replaced_by   TEXT NOT NULL -- the import that corrects it, or empty
);
