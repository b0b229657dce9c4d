"""What every stage of the nightly work provides."""

import json
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from clinic.models import Job
from clinic.storage import checksum_of


class Stage[Result](ABC):
    """One job's inputs, as they stood when this was made, and the work on them."""

    version: ClassVar[int]  # raise it when the method changes, and stored results are redone
    in_parallel: ClassVar[bool] = False  # whether threads may run several at once

    @abstractmethod
    def __init__(self, job: Job) -> None: ...

    @abstractmethod
    def inputs(self) -> dict[str, Any]:
        """Name everything that the result depends on, in JSON's types."""

    @abstractmethod
    def compute(self) -> Result:
        """Do the slow work. No transaction is open."""

    @abstractmethod
    def store(self, result: Result) -> str:
        """Replace the old result and mark what rests on it. Return any note for staff."""

    def provenance(self) -> dict[str, Any]:
        return self.inputs() | {"version": self.version}

    def fingerprint(self) -> str:
        return fingerprint_of(self.provenance())


def fingerprint_of(value: object) -> str:
    return checksum_of(json.dumps(value, sort_keys=True, default=str).encode())
