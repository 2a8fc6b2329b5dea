-- What the plan's rule said to send in each segment. It is null for readouts that chose no actions.
ALTER TABLE readouts ADD COLUMN actions TEXT;

-- The refreshed segmentation that a cohort's newcomers came from, and that the roll-out follows from then on.
ALTER TABLE cohorts ADD COLUMN refresh_id TEXT NOT NULL DEFAULT '';

CREATE TABLE rollout_changes (
    experiment_id TEXT NOT NULL REFERENCES rollouts (experiment_id),
    number        INTEGER NOT NULL,
    change        TEXT NOT NULL,
    PRIMARY KEY (experiment_id, number)
);
{{frozen "rollout_changes" "TRUE"}}

-- Later periods of a roll-out, as they were measured.
CREATE TABLE measurements (
    experiment_id TEXT NOT NULL REFERENCES rollouts (experiment_id),
    number        INTEGER NOT NULL,
    summary       TEXT NOT NULL,
    blob_id       TEXT NOT NULL REFERENCES blobs (id),
    PRIMARY KEY (experiment_id, number)
);
{{frozen "measurements" "TRUE"}}
