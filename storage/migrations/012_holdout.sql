-- Each row begins a period of the global holdout, and ends the one before. A share of 0 only ends one.
CREATE TABLE holdout_changes (
    number INTEGER PRIMARY KEY,
    at     {{time}} NOT NULL,
    actor  TEXT NOT NULL,
    share  DOUBLE PRECISION NOT NULL,
    seed   TEXT NOT NULL
);
{{frozen "holdout_changes" "TRUE"}}
