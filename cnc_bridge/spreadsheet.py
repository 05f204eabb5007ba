"""Users' text in CSV files."""

_FORMULA = tuple("=+-@")


def as_text(cell: str) -> str:
    """No part of it is a formula, also for a spreadsheet that splits the line at semicolons."""
    parts = cell.split(";")
    return ";".join(f"'{part}" if part.lstrip(' \t\r\n"').startswith(_FORMULA) else part for part in parts)


def encoded(table: str) -> bytes:
    """Excel takes a file without the byte order mark for one in the local code page."""
    return table.encode("ascii" if table.isascii() else "utf-8-sig")
