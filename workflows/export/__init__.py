"""Writing a study out for other tools."""
