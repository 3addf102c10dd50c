"""The first screen: create or open a study."""
