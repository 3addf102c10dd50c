"""Running an annotation project: prepare, brief, assign and judge."""
