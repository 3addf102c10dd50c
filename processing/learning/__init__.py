"""Training and judging models. Only `predictors` and `model` are needed to use one."""
