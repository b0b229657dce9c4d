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
            segments__participant=person,
            segments__checksum__in={one for inputs, _ in days for _, one, *_ in inputs["signals"]},
        )
        localisers = (
            Localiser.objects.filter(pk__in={pk for _, pk in days}).defer("report").order_by("pk")
        )
        return cls(
            list(
                uploads.only("name", "size", "uploaded_at", "checksum").distinct().order_by("name")
            ),
            list(localisers),
        )
