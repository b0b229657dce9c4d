"""The recordings and localisers that made some days."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import Self

from clinic.models import Localiser, Participant, Upload


@dataclass(frozen=True)
class Sources:
    uploads: list[Upload]
    localisers: list[Localiser]

    @classmethod
    def of(cls, person: Participant, dates: Iterable[date]) -> Self:
        days = list(person.days.filter(date__in=list(dates)).values_list("inputs", "localiser"))
        uploads = Upload.objects.filter(
            segments__assignment__participant=person,
            segments__checksum__in={one for inputs, _ in days for _, one in inputs["signals"]},
        )
        localisers = Localiser.objects.filter(pk__in={pk for _, pk in days}).order_by("pk")
        return cls(list(uploads.defer("report").distinct().order_by("name")), list(localisers))
