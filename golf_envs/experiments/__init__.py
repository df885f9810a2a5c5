"""The benchmark's protocol: tasks, a record of one training run, and comparisons of such records."""
