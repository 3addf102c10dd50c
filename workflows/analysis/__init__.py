"""What a study’s sessions show: each step’s figures, and whether the tasks worked."""
