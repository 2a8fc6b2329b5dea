-- The version of the method by which a test was closed, which its revisions keep.
ALTER TABLE readouts ADD COLUMN method INTEGER NOT NULL DEFAULT 1;
