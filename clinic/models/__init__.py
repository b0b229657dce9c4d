"""What is stored. Files are named by checksum; see clinic.storage."""

from clinic.models.alerts import Alert, AlertEvent
from clinic.models.findings import (
    Analysis,
    DayFinding,
    ParticipantFinding,
    StoredCourse,
    WindowFinding,
)
from clinic.models.homes import Home, Localiser, Setup
from clinic.models.jobs import Job
from clinic.models.labels import Labels
from clinic.models.participants import Participant
from clinic.models.records import (
    Correction,
    Dose,
    ExcludedPeriod,
    Record,
    RecordedState,
    TreatmentChange,
)
from clinic.models.results import Day, Gap, LongCrossing, Transition, Visit, Window
from clinic.models.studies import ROLES, Membership, Study, User
from clinic.models.uploads import Assignment, Segment, Upload, Wearable

__all__ = [
    "ROLES",
    "Alert",
    "AlertEvent",
    "Analysis",
    "Assignment",
    "Correction",
    "Day",
    "DayFinding",
    "Dose",
    "ExcludedPeriod",
    "Gap",
    "Home",
    "Job",
    "Labels",
    "Localiser",
    "LongCrossing",
    "Membership",
    "Participant",
    "ParticipantFinding",
    "Record",
    "RecordedState",
    "Segment",
    "Setup",
    "StoredCourse",
    "Study",
    "Transition",
    "TreatmentChange",
    "Upload",
    "User",
    "Visit",
    "Wearable",
    "Window",
    "WindowFinding",
]
