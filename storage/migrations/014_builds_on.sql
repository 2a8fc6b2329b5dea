-- The evidence of the earlier tests that a plan builds on, as it stood at registration.
ALTER TABLE experiments ADD COLUMN builds_on TEXT;
