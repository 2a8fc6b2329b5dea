-- What is known of a file as a whole. It is null for the inbox's loads, and for files that were stored before this migration.
ALTER TABLE event_loads ADD COLUMN upload TEXT;
-- A file that was taken back stays, without its name, for as long as later files share some of its rows.
ALTER TABLE event_loads ADD COLUMN taken_back BOOLEAN NOT NULL DEFAULT FALSE;
-- The rows of earlier files that a file also has, and does not store again.
ALTER TABLE event_loads ADD COLUMN shares {{bytes}};

-- Events used to be stored without a name, and were then every test's conversions. They stay so for these tests alone.
CREATE TABLE tests_of_unnamed_events (
    experiment_id TEXT PRIMARY KEY REFERENCES experiments (id)
);
INSERT INTO tests_of_unnamed_events SELECT id FROM experiments WHERE registered_at IS NOT NULL;
