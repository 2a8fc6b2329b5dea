-- What each closed test's latest revision was counted from. The service works out a missing row from the event log.
-- A version that changes which events concern a test must empty this table, or that change would pass for late events.
CREATE TABLE counted_inputs (
    experiment_id TEXT PRIMARY KEY REFERENCES experiments (id),
    revision      INTEGER NOT NULL,
    uncertain     BOOLEAN NOT NULL,
    blob_id       TEXT NOT NULL REFERENCES blobs (id)
);

-- A look is taken again until its next wave goes out, so an open test's stop can be lifted.
{{allow "stops_frozen_delete"}}
{{refuse "stops_stand_once_closed" "DELETE" "stops" "EXISTS (SELECT 1 FROM readouts WHERE experiment_id = OLD.experiment_id)"}}
