"""Serializers made from the export's columns, so that both give the same values and meanings."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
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
        return {name: self._cell(name, row[name]) for name in self.columns if name in self.fields}

    def _cell(self, name: str, value: Any) -> Any:
        if value is None or value == "":
            return None
        if self.context.get("blinded") and (typed := self.columns[name].private):
            value = re.sub(typed, REMOVED, value)  # staff who know the state may have named it
        if (decimals := self.columns[name].decimals) is not None:
            value = (
                np.float64(value).round(decimals) + 0.0
            )  # as the files round, not as Python does
        return self.fields[name].to_representation(value)


def serializer_of(name: str, *columns: Column, blinds: bool = False) -> type[_Row]:
    """`blinds` is for rows that a blinded member may list, but may not see all of."""
    hidden = {one.name for one in columns if blinds and not one.while_blinded}
    return type(name, (_Row,), {"columns": {one.name: one for one in columns}, "hidden": hidden})
