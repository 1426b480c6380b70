"""`gatewright run`: carries out a plan's tasks with no person present, each on a branch of its own."""
