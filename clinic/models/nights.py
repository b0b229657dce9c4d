"""When the nightly work ran, and what its operators were told."""

from django.db import models

from clinic.models.studies import Study


class Night(models.Model):
    started_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)
    studies_left = models.ManyToManyField(Study, related_name="open_nights")

    def __str__(self) -> str:
        return f"night of {self.started_at:%Y-%m-%d}"


class OperatorEmail(models.Model):
    """Its text names the night, so each trouble is told once."""

    text = models.CharField(max_length=200, unique=True)

    def __str__(self) -> str:
        return self.text
