"""What Weft raises. Each message names the cause and the place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass


class Error(Exception):
    prints: Sequence[str] = ()
    """What the shader had printed, where it had started."""


class InvalidError(Error, ValueError):
    """The input is wrong."""


class UnsupportedError(Error):
    """The input is right, but asks for something that Weft lacks."""


class LimitError(Error):
    """The input is past a stated limit."""


class Timeout(LimitError):
    """The shader was stopped. The message names the loops that it was in."""


class InternalError(Error):
    """Weft is at fault."""


@dataclass(frozen=True)
class Site:
    """One invocation's part in a fault."""

    action: str
    invocation: Sequence[int]
    workgroup: Sequence[int]
    file: str
    line: int
    text: str
    who: str
    """Such as "invocation (3, 0, 0) of workgroup (0, 0, 0)"."""


@dataclass(frozen=True)
class Report:
    """A fault at one place, as it was first seen."""

    kind: str
    message: str
    variable: str
    index: int | None
    count: int
    sites: Sequence[Site]


class CheckError(Error):
    """A kernel that was compiled with `check=True` did something wrong."""

    reports: Sequence[Report] = ()


def check_error(text: str, listing: str) -> CheckError:
    error = CheckError(text.rstrip())
    error.reports = [
        Report(r["kind"], r["message"], r["variable"], r["index"], r["count"], [Site(**site) for site in r["sites"]])
        for r in json.loads(listing)["reports"]
    ]
    return error
