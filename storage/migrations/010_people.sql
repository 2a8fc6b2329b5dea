-- 'people' rises when a file of people or a refusal is withdrawn, and 'refusals' when a refusal or a link is added.
INSERT INTO epochs (name) VALUES ('people'), ('refusals');

-- Which columns hold addresses and consent, once someone has corrected the suggestion.
ALTER TABLE datasets ADD COLUMN contacts TEXT;

-- Those who said no one at a time, and those who were taken off the list.
CREATE TABLE refusals (
    id          {{serial}},
    customer_id TEXT NOT NULL,
    address     TEXT NOT NULL,
    hidden      BOOLEAN NOT NULL, -- the two are digests
    reason      INTEGER NOT NULL,
    at          {{time}} NOT NULL,
    origin      TEXT NOT NULL,
    UNIQUE (customer_id, id),
    UNIQUE (address, id)
);

-- Refusals that came in bulk.
CREATE TABLE refusal_lists (
    id      TEXT PRIMARY KEY,
    origin  TEXT NOT NULL,
    subject TEXT NOT NULL, -- the event load, experiment or list that they came with, if any
    name    TEXT NOT NULL,
    at      {{time}} NOT NULL,
    entries INTEGER NOT NULL,
    dormant BOOLEAN NOT NULL DEFAULT FALSE, -- it only repeats earlier lists, and need not be read while they stand
    blob_id TEXT NOT NULL REFERENCES blobs (id)
);

-- What identify calls say of who has which address.
CREATE TABLE address_links (
    id          {{serial}},
    customer_id TEXT NOT NULL,
    address     TEXT NOT NULL,
    UNIQUE (customer_id, address),
    UNIQUE (address, id)
);

-- One row, from the first digest on.
CREATE TABLE digest_keys (id INTEGER PRIMARY KEY CHECK (id = 1), secret {{bytes}} NOT NULL);

-- One row: the event mapping under which the log was last searched for refusals. Without it, the log is searched at start.
CREATE TABLE refusal_searches (id INTEGER PRIMARY KEY CHECK (id = 1), mapping_id BIGINT NOT NULL);

INSERT INTO refusal_lists (id, origin, subject, name, at, entries, blob_id)
    SELECT 'list_earlier', 'earlier_list', '', '', touched_at, 0, id FROM blobs WHERE id IN (SELECT blob_id FROM suppression_lists);
INSERT INTO digest_keys (id, secret)
    SELECT 1, data FROM chunks WHERE part = 'key' AND blob_id IN (SELECT blob_id FROM suppression_lists);
DROP TABLE suppression_lists;
