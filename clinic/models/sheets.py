"""Small files that were sent on a page: diaries, doses and labels."""

from django.db import models

from clinic.models.audited import Audited, Trail
from clinic.models.participants import Participant
from clinic.models.records import Dose, RecordedState
from clinic.models.studies import Study, User


class Sheet(Audited):
    TRAIL = Trail("study", name="name")

    class Kind(models.TextChoices):
        STATES = "states", "ON and OFF periods"
        DOSES = "doses"
        LABELS = "labels"

    class State(models.TextChoices):
        WAITING = "waiting", "Not imported yet"
        IMPORTED = "imported"
        RETRACTED = "retracted"

    study = models.ForeignKey(Study, models.CASCADE, related_name="sheets")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=500)
    checksum = models.CharField(max_length=64)
    uploaded_at = models.DateTimeField(auto_now_add=True)
    uploaded_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    choices = models.JSONField(default=dict, help_text="How it was read.")
    notes = models.JSONField(default=list, help_text="What became of its rows.")
    people = models.ManyToManyField(Participant, related_name="sheets")  # for erasure to find it
    # The rows that go when it is retracted, unless another sheet has them too.
    states = models.ManyToManyField(RecordedState, related_name="sheets")
    doses = models.ManyToManyField(Dose, related_name="sheets")

    def __str__(self) -> str:
        return self.name
