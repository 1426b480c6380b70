"""One file for each kind of evidence. Each ends by setting `KIND`, and has an entry in `workflow_registry.py`."""
