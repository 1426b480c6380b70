"""`gatewright install` and `uninstall`."""
