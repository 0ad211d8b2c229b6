"""Write a document as Markdown, without its charts."""

import re
from collections.abc import Sequence

from evenhand.report.document import Block, Bullets, Document, Paragraph, Table, visible

# An underscore inside a word and a sign inside a line are never markup, and are left readable.
_MARKUP = re.compile(r"[\\`*\[\]|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#>+=-]|#$")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def to_markdown(document: Document) -> str:
    parts = [f"# {_escape(document.title)}", *map(_escape, filter(None, [document.note, document.opening]))]
    for section in document.sections:
        if blocks := [text for block in section.blocks if (text := _block(block))]:
            parts += [f"## {_escape(section.heading)}", *blocks]
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    match block:
        case Paragraph(text, _, lead):
            return f"**{_escape(lead)}** {_escape(text)}" if lead else _escape(text)
        case Bullets(items):
            return "\n".join(f"- {_escape(item)}" for item in items)
        case Table(columns, rows, caption, note, text_columns):
            rule = "|" + "---|" * text_columns + "--:|" * (len(columns) - text_columns)
            grid = "\n".join([_row(columns), rule, *map(_row, rows)])
            return "\n\n".join(filter(None, [caption and f"**{_escape(caption)}**", grid, _escape(note)]))
    return ""


def _row(cells: Sequence[str]) -> str:
    return "| " + " | ".join(map(_cell, cells)) + " |"


def _cell(text: str) -> str:
    main, *details = text.split("\n")
    return _escape(f"{main} ({'; '.join(details)})" if details else main)


def _escape(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", visible(text).replace("\n", " ").strip())
    return _LIST_NUMBER.sub(r"\1\\\2", escaped).replace("<", "&lt;")
