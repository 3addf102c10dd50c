"""What is on disk: signals, events, sessions, studies and file formats."""
