"""One thin file per command. Heavy modules load only when a command runs."""
