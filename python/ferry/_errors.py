"""The exceptions that Ferry raises, beside Python's own."""


class Error(RuntimeError):
    """A failure that the C library reported."""


class SpaceError(Error):
    """A space cannot be used, or a launch's arrays lie in different spaces."""


class KernelError(SyntaxError):
    """A kernel goes outside the subset. `filename` and `lineno` say where."""
