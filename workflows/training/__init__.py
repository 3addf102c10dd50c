"""Training: gather labelled examples, compare the methods, report, and keep one model."""
