"""What is stored. Files are named by checksum; see clinic.storage."""

from clinic.models.homes import Home, Localiser, Setup
from clinic.models.jobs import Job
from clinic.models.labels import Labels
from clinic.models.participants import Dose, Participant, RecordedState
from clinic.models.results import Analysis, Day, Gap, StateEstimate, Transition, Visit, Window
from clinic.models.studies import ROLES, Membership, Study, User
from clinic.models.uploads import Assignment, Segment, Upload, Wearable

__all__ = [
    "ROLES",
    "Analysis",
    "Assignment",
    "Day",
    "Dose",
    "Gap",
    "Home",
    "Job",
    "Labels",
    "Localiser",
    "Membership",
    "Participant",
    "RecordedState",
    "Segment",
    "Setup",
    "StateEstimate",
    "Study",
    "Transition",
    "Upload",
    "User",
    "Visit",
    "Wearable",
    "Window",
]
