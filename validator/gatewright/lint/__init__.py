"""`gatewright lint`: finds skills, commands, agents and hooks, and says what the hosts will do with them."""
