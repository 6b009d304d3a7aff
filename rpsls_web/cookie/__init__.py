"""The session cookie: its state, serialization, migration and storage."""
