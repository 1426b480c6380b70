"""The work behind `gatewright install`, `uninstall` and `doctor`."""
