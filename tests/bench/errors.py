"""How the benchmark gives up."""

import reprlib


class BenchError(Exception):
    """A failure whose message is all that the user needs to see."""


def expect(what: str, actual: object, expected: object) -> None:
    """Stops the run on a wrong result, whose time would mean nothing."""
    if actual != expected:
        raise BenchError(f"{what}: expected {reprlib.repr(expected)}, got {reprlib.repr(actual)}")
