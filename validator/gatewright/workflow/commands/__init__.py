"""The verbs of a held workflow, such as `approve`, whether they are typed in a conversation or given in a terminal."""
