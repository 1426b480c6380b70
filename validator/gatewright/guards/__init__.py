"""`gatewright test`: a team's own cases, played against its hooks, permission rules and skills in the real client."""
