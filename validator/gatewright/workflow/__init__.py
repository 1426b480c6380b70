"""Running workflows: the hook, its stored state, and the stops that it holds."""
