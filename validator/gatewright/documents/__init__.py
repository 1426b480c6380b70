"""`gatewright check`, `verify` and `tickets`: what the workflows write, against the repository."""
