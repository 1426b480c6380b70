"""Planning workflows for coding agents, and the tool that holds them to their word.

The Python interface is `gatewright.api`. Nothing is imported here, because every hook call loads this file.
"""

__version__ = "0.3.0"
