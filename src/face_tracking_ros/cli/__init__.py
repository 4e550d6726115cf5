"""The `face-tracking` command: each module here with a `command` function is one verb."""
