"""The benchmark's protocol: tasks, the record of a training run, and comparisons."""
