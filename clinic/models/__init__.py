"""What is stored. Files are named by checksum; see clinic.storage."""

from clinic.models.alerts import Alert, AlertEvent
from clinic.models.audit import AuditEntry
from clinic.models.exports import PseudonymKey, Snapshot, SnapshotFile, SnapshotRequest
from clinic.models.findings import (
    Analysis,
    DayFinding,
    ParticipantFinding,
    StoredCourse,
    WindowFinding,
)
from clinic.models.homes import Home, Localiser, Setup
from clinic.models.jobs import Job
from clinic.models.labels import Comparison, Disagreement, Labels, LabelSet
from clinic.models.nights import Night, OperatorEmail
from clinic.models.participants import Assignment, Participant
from clinic.models.periods import AnalysisPeriod
from clinic.models.records import (
    Correction,
    Dose,
    ExcludedPeriod,
    Record,
    RecordedState,
    TreatmentChange,
)
from clinic.models.results import Day, Gap, LongCrossing, Transition, Visit, Window
from clinic.models.revisions import DayRevision, RevisionCounter
from clinic.models.sheets import Sheet
from clinic.models.studies import ROLES, Invitation, Membership, Study, User
from clinic.models.tokens import Token
from clinic.models.uploads import Chunk, Segment, Upload
from clinic.models.walks import Walk

__all__ = [
    "ROLES",
    "Alert",
    "AlertEvent",
    "Analysis",
    "AnalysisPeriod",
    "Assignment",
    "AuditEntry",
    "Chunk",
    "Comparison",
    "Correction",
    "Day",
    "DayFinding",
    "DayRevision",
    "Disagreement",
    "Dose",
    "ExcludedPeriod",
    "Gap",
    "Home",
    "Invitation",
    "Job",
    "LabelSet",
    "Labels",
    "Localiser",
    "LongCrossing",
    "Membership",
    "Night",
    "OperatorEmail",
    "Participant",
    "ParticipantFinding",
    "PseudonymKey",
    "Record",
    "RecordedState",
    "RevisionCounter",
    "Segment",
    "Setup",
    "Sheet",
    "Snapshot",
    "SnapshotFile",
    "SnapshotRequest",
    "StoredCourse",
    "Study",
    "Token",
    "Transition",
    "TreatmentChange",
    "Upload",
    "User",
    "Visit",
    "Walk",
    "Window",
    "WindowFinding",
]
