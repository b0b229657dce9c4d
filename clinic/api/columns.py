"""Serializers made from the export's columns, so that both give the same values and meanings."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any

from rest_framework import serializers

from clinic.exports.pseudonyms import REMOVED
from clinic.exports.schema import Column


class _Time(serializers.DateTimeField):
    def to_representation(self, value: Any) -> str:
        return value.isoformat(timespec="milliseconds")  # and in its own zone


_FIELDS: dict[str, type[serializers.Field[Any, Any, Any, Any]]] = {
    "string": serializers.CharField,
    "date": serializers.DateField,
    "datetime": _Time,
    "integer": serializers.IntegerField,
    "number": serializers.FloatField,
    "boolean": serializers.BooleanField,
}


class _Row(serializers.Serializer[Any]):
    columns: dict[str, Column]
    hidden: set[str]  # from a blinded member: left out, since null would say not measured

    def get_fields(self) -> dict[str, Any]:
        return {
            name: _FIELDS[column.type](
                allow_null=True,
                required=name not in self.hidden,
                help_text=column.meaning + (f" Unit: {column.unit}" if column.unit else ""),
            )
            for name, column in self.columns.items()
            if not (self.context.get("blinded") and name in self.hidden)
        }

    def to_representation(self, row: Mapping[str, Any]) -> dict[str, Any]:
        row = {**row, "simulated": self.context["study"].simulated}
        return {
            name: None if row[name] in (None, "") else write(row[name])
            for name, write in self._writers.items()
        }

    @cached_property
    def _writers(self) -> dict[str, Callable[[Any], Any]]:
        return {name: self._writer(self.columns[name]) for name in self.get_fields()}

    def _writer(self, column: Column) -> Callable[[Any], Any]:
        if column.private and self.context.get("blinded"):
            return partial(re.sub, column.private, REMOVED)  # staff may have typed the state there
        if column.decimals is not None:
            return partial(_rounded, 10**column.decimals)
        return self.fields[column.name].to_representation


def _rounded(scale: int, value: float) -> float:
    """Round as NumPy does for the files. round(value, decimals) differs from it near a half."""
    return round(value * scale) / scale


def serializer_of(name: str, *columns: Column, blinds: bool = False) -> type[_Row]:
    """`blinds` is for rows that a blinded member may list, but may not see all of."""
    hidden = {one.name for one in columns if blinds and not one.while_blinded}
    return type(name, (_Row,), {"columns": {one.name: one for one in columns}, "hidden": hidden})
