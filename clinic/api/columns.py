"""Serializers made from the export's columns, so that both give the same values and meanings."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from rest_framework import serializers

from clinic.exports.schema import Column
from clinic.exports.tables import TABLES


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
    columns: tuple[Column, ...]

    def get_fields(self) -> dict[str, Any]:
        return {
            one.name: _FIELDS[one.type](
                allow_null=True,
                read_only=True,
                help_text=one.meaning + (f" In {one.unit}." if one.unit else ""),
            )
            for one in self.columns
        }

    def to_representation(self, row: Mapping[str, Any]) -> dict[str, Any]:
        return {one.name: self._cell(row[one.name], one) for one in self.columns}

    def _cell(self, value: Any, column: Column) -> Any:
        if value is None or value == "":
            return None
        if column.decimals is not None:
            value = np.float64(value).round(column.decimals) + 0.0  # as the files round, not Python
        return self.fields[column.name].to_representation(value)


def serializer_of(name: str, *columns: Column) -> type[_Row]:
    return type(name, (_Row,), {"columns": columns})


def columns_of(table: str, *names: str) -> list[Column]:
    """Return the columns of an export's table, or only those that are named."""
    [columns] = (one.columns for one in TABLES if one.name == table)
    return [one for one in columns if one.name in names or not names]
