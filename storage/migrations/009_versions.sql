-- A list of customers is the datasets that share a list_id, which is the id of its first version.
ALTER TABLE datasets ADD COLUMN list_id TEXT NOT NULL DEFAULT '';
ALTER TABLE datasets ADD COLUMN version INTEGER NOT NULL DEFAULT 1;
ALTER TABLE datasets ADD COLUMN taken_back_at {{time}};
ALTER TABLE datasets ADD COLUMN reading TEXT; -- how its file was read, for the next version
UPDATE datasets SET list_id = id;
CREATE UNIQUE INDEX datasets_version ON datasets (list_id, version);

-- A refresh is a frozen segmentation's model applied to a later version. It has no model of its own.
ALTER TABLE segmentations ADD COLUMN refresh_of TEXT REFERENCES segmentations (id);
ALTER TABLE segmentations ADD COLUMN left_behind BOOLEAN NOT NULL DEFAULT FALSE; -- new versions are no longer scored by it
CREATE UNIQUE INDEX segmentations_refresh ON segmentations (refresh_of, dataset_id);

-- A list that a warehouse source brings up to date.
CREATE TABLE list_schedules (
    list_id   TEXT PRIMARY KEY,
    source_id TEXT NOT NULL,
    every     TEXT NOT NULL CHECK (every IN ('day', 'week', 'month')),
    first_at  {{time}} NOT NULL,
    time_zone TEXT NOT NULL,
    next_at   {{time}} NOT NULL,
    tried_at  {{time}},
    failure   TEXT NOT NULL
);
