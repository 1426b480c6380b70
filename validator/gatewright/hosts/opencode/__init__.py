"""Support for OpenCode."""
