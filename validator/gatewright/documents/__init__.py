"""The documents that the workflows write, and the commands that act on them: check, verify, prove and tickets."""
