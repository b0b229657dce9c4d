"""One tier of an ELAN file, in seconds from the video's start."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
lazy import pympi

from localisation.errors import InputError
from localisation.home import find_name
from localisation.readers.tables import MAX_BYTES
from localisation.readers.text import check_size, shorten


@contextmanager
def _opened(path: Path) -> Iterator[pympi.Elan.Eaf]:
    check_size(path, MAX_BYTES)
    try:
        yield pympi.Elan.Eaf(str(path), suppress_version_warning=True)
    except InputError:
        raise
    except Exception as error:  # pympi raises plain Exception
        raise InputError(f"is not an ELAN file that can be read ({error})") from error


def _in_use(eaf: pympi.Elan.Eaf) -> list[str]:
    return [name for name, (own, linked, *_) in eaf.tiers.items() if own or linked]


def eaf_tiers(path: Path) -> list[str]:
    with _opened(path) as eaf:
        return _in_use(eaf)


def read_eaf(path: Path, tier: str) -> pd.DataFrame:
    with _opened(path) as eaf:
        tier = choose_tier(tier, _in_use(eaf))
        unaligned = InputError(
            f"tier {tier!r} has annotations with no times of their own; align them"
        )
        try:
            rows = [annotation[:3] for annotation in eaf.get_annotation_data_for_tier(tier)]
        except KeyError:  # pympi cannot follow a tier that depends on a dependent one
            raise unaligned from None
        # ELAN's zero lies this far into the video, and pympi does not allow for it.
        origin_ms = (
            int(eaf.media_descriptors[0].get("TIME_ORIGIN", 0)) if eaf.media_descriptors else 0
        )
    labels = pd.DataFrame(rows, columns=["start", "end", "room"])
    if labels.isna().any(axis=None) or labels.duplicated(["start", "end"]).any():
        raise unaligned
    return labels.assign(
        start=(labels.start + origin_ms) / 1000,
        end=(labels.end + origin_ms) / 1000,
        room=labels.room.str.strip(),
    )


def choose_tier(tier: str, tiers: Sequence[str]) -> str:
    listed = shorten(", ".join(tiers))
    if not tiers:
        raise InputError("has no annotations")
    if not tier and len(tiers) > 1:
        raise InputError(f"has several tiers, {listed}; name the one that holds the rooms")
    if tier in tiers:  # ELAN's may differ only in their letter case
        return tier
    if chosen := find_name(tier or tiers[0], tiers):
        return chosen
    raise InputError(f"has no annotations in a tier {tier!r}, only in {listed}")
