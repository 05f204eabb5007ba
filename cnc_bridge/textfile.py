"""Reads files as people save them: any byte-order mark, any line end, legacy code pages."""

import codecs
import re
import stat
from dataclasses import dataclass
from pathlib import Path

from cnc_bridge.errors import InputError

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Western words have an accent here and there; Cyrillic words consist of such bytes throughout.
_CYRILLIC_WORD = re.compile(rb"[\xc0-\xff]{3}")


@dataclass(frozen=True)
class Text:
    content: str  # with "\n" for every line end
    warnings: tuple[str, ...]


def read_bytes(path: Path, max_bytes: int) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise InputError("this is a folder, not a file", path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError("this is not a regular file", path)
        if status.st_size > max_bytes:
            raise InputError(f"the file is larger than the limit of {max_bytes // 2**20} MiB", path)
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError("no such file", path) from None
    except (OSError, ValueError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}", path) from None


def read_text(path: Path, max_bytes: int) -> Text:
    content, warnings = _decode(read_bytes(path, max_bytes), path)
    # Ctrl-Z is the end-of-file mark that DOS programs write.
    content = re.sub(r"\r+\n|\r", "\n", content).rstrip("\x1a")
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise InputError("this is not a text file: it holds a NUL byte", path, line)
    return Text(content, warnings)


def _decode(data: bytes, path: Path) -> tuple[str, tuple[str, ...]]:
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None) or _unmarked_utf16(data)
    try:
        return data.decode(encoding or "utf-8"), ()
    except UnicodeDecodeError as error:
        if encoding:
            line = data.count(b"\n", 0, error.start) + 1
            raise InputError(f"the file starts as {encoding.removesuffix('-sig')} but is damaged", path, line) from None
    page = 1251 if _CYRILLIC_WORD.search(data) else 1252
    return data.decode(f"cp{page}", "replace"), (f"the file is not UTF-8; its text was read as Windows-{page}",)


def _unmarked_utf16(data: bytes) -> str | None:
    even, odd = data[0:8:2], data[1:8:2]
    if len(odd) < 2:
        return None
    if all(even) and not any(odd):
        return "utf-16-le"
    return "utf-16-be" if all(odd) and not any(even) else None
