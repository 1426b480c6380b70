"""Drafts a project profile from what a repository shows. Nothing here runs a program."""
