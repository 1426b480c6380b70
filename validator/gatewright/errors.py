"""Problems that the command line shows as one plain message."""


class GatewrightError(Exception):
    """Something that the user can put right. `status` is the program's exit status."""

    status = 2


class UsageError(GatewrightError):
    """Wrong usage, or a bad configuration."""


class NothingToCheckError(UsageError):
    """No file was found, which must not pass for success."""


class RefusedError(GatewrightError):
    """The request was understood, and a condition for it does not hold."""

    status = 1


class GitError(RefusedError):
    """Git gave no answer, so nothing is known of the tree."""


class DamagedError(GatewrightError):
    """Stored state cannot be read. The file is left as it is."""

    status = 1
