"""The periods in which a trial measures its endpoints."""

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.studies import Study
from medstate.endpoints import Period


class AnalysisPeriod(Audited):
    TRAIL = Trail("study", name="name")

    study = models.ForeignKey(Study, models.CASCADE, related_name="periods")
    name = models.CharField(max_length=100)
    first_day = models.SmallIntegerField(help_text="Each person's enrolment is their day 0.")
    last_day = models.SmallIntegerField(help_text="It is included.")
    min_valid_days = models.PositiveSmallIntegerField(
        "valid days needed", default=Period.min_valid_days
    )
    min_usable_h = models.FloatField("usable hours in a valid day", default=Period.min_usable_h)

    class Meta:
        ordering = ["first_day"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="one_period_a_name")]

    def __str__(self) -> str:
        return self.name

    def describe(self) -> Period:
        return Period(
            self.name, self.first_day, self.last_day, self.min_valid_days, self.min_usable_h
        )
