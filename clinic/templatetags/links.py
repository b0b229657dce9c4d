"""Addresses that many pages point to."""

from datetime import date
from functools import lru_cache
from urllib.parse import urlencode

from django import template
from django.urls import reverse

from clinic import access
from clinic.models import User

register = template.Library()


@register.simple_tag
def walks_url(
    pk: int, first: date | None = None, last: date | None = None, **filters: object
) -> str:
    """Return where a participant's walks are listed: those that a number rests on."""
    asked = {"first": first, "last": last} | filters
    query = urlencode({name: value for name, value in asked.items() if value not in (None, "")})
    return _walks_of(pk) + f"?{query}" * bool(query)


@lru_cache(maxsize=4096)  # a page asks hundreds of times
def _walks_of(pk: int) -> str:
    return reverse("walks", args=[pk])


@register.filter
def may_annotate(user: User) -> bool:
    return "annotate" in access.abilities(user)
