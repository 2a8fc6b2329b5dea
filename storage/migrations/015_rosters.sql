-- Who entered a triggered test, where the event log cannot or must no longer say.
CREATE TABLE rosters (
    experiment_id TEXT PRIMARY KEY REFERENCES experiments (id),
    blob_id       TEXT NOT NULL REFERENCES blobs (id)
);
{{refuse "rosters_stand_once_closed" "DELETE" "rosters" "EXISTS (SELECT 1 FROM readouts WHERE experiment_id = OLD.experiment_id)"}}
