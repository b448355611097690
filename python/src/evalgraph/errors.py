"""What a call can raise."""


class EvalgraphError(Exception):
    """Any failure of a call.

    `code` is the server's, such as `BAD_USER_INPUT` or `NOT_FOUND`, or one of `UNREACHABLE`, `INTERRUPTED`,
    `SCORING_FAILED` and `GATE_FAILED`.
    """

    never_sent = False
    """The connection was refused, so the server cannot have acted on the request."""
    busy = False
    """The server had no room for the request just then, and did not act on it."""
    applied = False
    """The mutation succeeded, and only its reply was too large to send."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class GateFailedError(EvalgraphError, AssertionError):
    """What `assert_passed` raises. Test runners count it as a failed assertion, and not as a broken test."""


def bad_input(message: str) -> EvalgraphError:
    return EvalgraphError("BAD_USER_INPUT", message)
