"""Signal quality, features, models and scoring."""
