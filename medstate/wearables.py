"""Which of a file's wearables belong to a participant."""

from collections.abc import Collection

from localisation.errors import InputError
from localisation.home import find_name
from localisation.readers.recordings import UNNAMED

MAX_WEARABLES = 2


def sources_of(wearable: str, in_file: Collection[str]) -> list[str]:
    """Return the file's wearables that a row of recordings.csv means."""
    if list(in_file) == [UNNAMED]:
        return [UNNAMED]
    if wearable:
        if found := find_name(wearable, in_file):
            return [found]
        raise InputError(f"has no wearable {wearable!r}, only {', '.join(in_file)}")
    if len(in_file) > MAX_WEARABLES:
        raise InputError(
            f"holds {len(in_file)} wearables, {', '.join(in_file)}; "
            "say whose each is in the column wearable of recordings.csv"
        )
    return list(in_file)
