"""Turns Python's values into a call's JSON, and a result's JSON into Python's values."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

MAX_SAFE_INTEGER = 2**53 - 1


class ToolError(Exception):
    """A call failed. Its kind is invalid, denied, declined, conflict, busy, timeout or failed."""

    __module__ = "builtins"  # As code sees it, and so as a traceback names it.

    def __init__(self, message: str, kind: str = "invalid") -> None:
        super().__init__(message)
        self.kind = kind


class Truncated:
    """Stands for the start of a list or a long value, so that it cannot pass for the whole."""

    def __init__(self, first: list[Any] | str) -> None:
        self.first = first

    def __repr__(self) -> str:
        return f"Truncated(first={self.first!r})"

    def refuse(self, *_: object) -> NoReturn:
        what = "list" if isinstance(self.first, list) else "value"
        raise ToolError(f"This {what} is truncated. Only its start is here, in .first")

    __iter__ = __len__ = __getitem__ = __contains__ = refuse


class Record(dict):  # type: ignore[type-arg]
    """A stored record that could be taken for a tag, and so goes back in the wrapper it came in."""


def to_json(value: Any, tagged: bool) -> Any:
    """With `tagged`, what JSON cannot carry is spelt as Rowtalk's server spells it."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str):
        if not tagged or value.isascii() or not any("\udc80" <= each <= "\udcff" for each in value):
            return value
        return {"bad_text": to_base64(value.encode(errors="surrogateescape"))}
    if isinstance(value, int):
        return {"number": f"{value:d}"} if tagged and abs(value) > MAX_SAFE_INTEGER else value
    if isinstance(value, float):
        return {"number": json.dumps(value)} if tagged and not abs(value) < float("inf") else value
    if isinstance(value, dict):
        fields = {to_json(key, False): to_json(each, tagged) for key, each in value.items()}
        return {"record": fields} if tagged and isinstance(value, Record) else fields
    if isinstance(value, (bytes, bytearray, memoryview)):
        return {"blob": to_base64(bytes(value))} if tagged else to_base64(bytes(value))
    kind = type(value).__name__  # By name, so that nothing need be imported to recognise these.
    if kind in ("NAType", "NaTType"):
        return None
    if kind == "Decimal":
        return {"number": str(value)} if tagged else float(value)
    if kind == "datetime64":  # Its item() is an integer if it counts nanoseconds.
        text, _, fraction = str(value).partition(".")
        text += f".{fraction}" if fraction.strip("0") else ""  # As a datetime is spelt.
        return None if text == "NaT" else text.replace("T", " ")
    if kind in ("date", "time", "datetime", "Timestamp", "UUID"):
        return str(value) if tagged or kind == "UUID" else value.isoformat()
    if kind == "DataFrame":
        return to_json(without_nan(value).to_dict("records"), tagged)
    if kind == "Series":
        return to_json(without_nan(value).tolist(), tagged)
    if hasattr(value, "__iter__"):
        return [to_json(each, tagged) for each in value]
    if hasattr(value, "dtype") and value.dtype.kind in "biuf" and value.itemsize <= 8:
        return to_json(value.item(), tagged)
    raise TypeError(f"A {kind} cannot be sent to a tool. Make it a string or a number.")


def without_nan(table: Any) -> Any:
    """In pandas, NaN is how a missing value is kept."""
    return table.astype(object).where(table.notna(), None)


def to_base64(data: bytes) -> str:
    import binascii

    return binascii.b2a_base64(data, newline=False).decode()


def from_tagged(cell: Any) -> Any:
    if type(cell) is list:
        return [from_tagged(each) for each in cell]
    if type(cell) is not dict:
        return cell
    if "cut" in cell:
        return Truncated(cell["cut"])
    if len(cell) != 1:
        return untag_fields(cell)
    [(tag, content)] = cell.items()
    if tag == "number":
        from decimal import Decimal

        if content.lstrip("-").isdigit():
            return int(content)
        return Decimal(content) if content[-1].isdigit() else float(content)
    if tag in ("blob", "bad_text"):
        import binascii

        data = binascii.a2b_base64(content)
        return data if tag == "blob" else data.decode(errors="surrogateescape")
    return Record(untag_fields(content)) if tag == "record" else untag_fields(cell)


def untag_fields(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: from_tagged(each) for name, each in fields.items()}


def untag_rows(rows: list[list[Any]]) -> None:
    from decimal import Decimal

    decimals = set()
    for row in rows:
        for column, cell in enumerate(row):
            if type(cell) in (dict, list):
                row[column] = from_tagged(cell)
                if type(row[column]) is Decimal:
                    decimals.add(column)
    for column in decimals:  # A decimal that is whole, or NaN, is spelt as other numbers are.
        for row in rows:
            if type(row[column]) in (int, float):
                row[column] = Decimal(repr(row[column]))


def from_json(text: str, tagged: bool, limit: object = None) -> Any:
    """A list that is as long as the call's own `limit` lacks nothing that was asked for."""
    try:
        result = json.loads(text) if text.startswith(("{", "[")) else text
    except ValueError:
        return text
    if not isinstance(result, dict):
        return result
    if tagged and text.find('{"', 1) > 0:
        untag_rows(result.get("rows", []))
        for sample in result.get("samples", []):
            for side in ("before", "after"):
                sample[side] = sample[side] and untag_fields(sample[side])
    if result.get("truncated") is True:
        for key in ("rows", "changes"):
            if isinstance(result.get(key), list) and len(result[key]) != limit:
                result[key] = Truncated(result[key])
                if tagged:
                    result.pop("row_count", None)  # It counts only the start.
    return result
