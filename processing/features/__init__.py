"""What models read. Each feature is computed here and nowhere else, live or offline."""
