"""The blocks and the command lines of the README and the manual."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.stem: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
BLOCK = re.compile(r"^ *```(\w*)\n((?:.*\n)*?) *```|(?<=\n\n)((?:    .*\n|\n(?=    ))+)", re.MULTILINE)
SHOWN = ("", "text", "sh", "console")  # commands, their output, and drawings


def blocks(page):
    return [
        (language, textwrap.dedent(fenced or indented)) for language, fenced, indented in BLOCK.findall(PAGES[page])
    ]


def example(page, language, index=0):
    return [text for each, text in blocks(page) if each == language][index]


def commands(page, program):
    """The lines that start with this pattern, in order, without their prompts and comments."""
    lines = [line for kind, text in blocks(page) if kind in SHOWN for line in text.split("\n")]
    found = [re.match(rf"(?:\$ )?((?:{program}).*?)(?: &)?(?: +#.*)?$", line) for line in lines]
    return [match[1] for match in found if match]
