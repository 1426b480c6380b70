"""/orchestrate: the planner, its delegations and their trail."""
