"""The plots that the console and the review share."""
