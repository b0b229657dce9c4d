"""Entries of the audit trail as CSV, the oldest first, with flat memory."""

import json
from collections.abc import Iterator

import pandas as pd
from django.db.models import QuerySet

from clinic.models import AuditEntry
from localisation.tidy import inert

_NUMBERS = ("id", "user_id", "participant_id", "row", "erasure")
_COLUMNS = (
    *("id", "time", "user_id", "username", "action", "participant_id", "participant_code"),
    *("kind", "row", "subject", "old", "new", "reason", "through", "address", "erasure"),
)
_AT_ONCE = 5000


def as_csv(entries: QuerySet[AuditEntry], *, simulated: bool) -> Iterator[str]:
    yield ",".join([*_COLUMNS, "simulated"]) + "\n"
    ordered, last = entries.order_by("pk").values_list(*_COLUMNS), 0
    while rows := list(ordered.filter(pk__gt=last)[:_AT_ONCE]):
        table, last = pd.DataFrame(rows, columns=_COLUMNS, dtype=object), rows[-1][0]
        table["time"] = [moment.isoformat() for moment in table.time]
        for side in ("old", "new"):
            table[side] = [
                json.dumps(one, ensure_ascii=False) if one else "" for one in table[side]
            ]
        texts = {name: inert(table[name]) for name in _COLUMNS if name not in _NUMBERS}
        table = table.assign(**texts, simulated=str(simulated).lower())
        yield table.to_csv(header=False, index=False, lineterminator="\n")
