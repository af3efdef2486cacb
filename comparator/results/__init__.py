"""The stored documents, and their upgrades."""
