"""Holds a run at its stops: what the agent may do at each, and what it takes to pass one."""
