"""Files that run inside a project's own test runner. They are copied for each run, and import nothing of the tool."""
