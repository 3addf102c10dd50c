"""A report as plain text, and as one web page that needs nothing else."""

import base64
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Literal


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 2


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[str]]  # the header first


@dataclass(frozen=True)
class Plot:
    description: str
    png: Callable[[], bytes]


@dataclass(frozen=True)
class Styled:
    text: str
    role: Literal["banner", "small", "quote"]


Block = str | Styled | Heading | Table | Plot

_STYLE = """
body { font: 15px/1.5 Inter, system-ui, sans-serif; color: #17202c; background: white;
  max-width: 62em; margin: 2em auto; padding: 0 1em; overflow-wrap: break-word; }
h1 { line-height: 1.2; margin-bottom: 0.3em; }
h2 { margin: 1.6em 0 0.4em; }
h2, h3 { break-after: avoid; }
table { border-collapse: collapse; margin: 0.8em 0; font-size: 0.9em;
  font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid #dde1e8; padding: 3px 13px 3px 0; text-align: left; }
th { color: #566273; vertical-align: bottom; border-bottom-color: #8a94a3; line-height: 1.25; }
td { vertical-align: top; }
tr, img { break-inside: avoid; }
img { max-width: 100%; }
.banner { border: 2px solid #935700; border-radius: 6px; background: #fdf0d5; padding: 0.5em 1em;
  font-weight: 600; }
.small { color: #566273; font-size: 0.9em; margin: 0.4em 0; }
.quote { border-left: 3px solid #c2c9d4; padding-left: 1em; font-family: Georgia, serif; }
@page { margin: 16mm; }
@media print { body { font-size: 9.5pt; margin: 0; padding: 0; max-width: none; } }
"""


def as_text(blocks: Iterable[Block]) -> str:
    """It is Markdown too."""
    parts = []
    for block in blocks:
        if isinstance(block, Heading):
            parts.append(f"{'#' * block.level} {block.text}")
        elif isinstance(block, Table):
            widths = [max(map(len, column)) for column in zip(*block.rows, strict=True)]
            rows = [block.rows[0], ["-" * width for width in widths], *block.rows[1:]]
            parts.append(
                "\n".join(
                    f"| {' | '.join(map(str.ljust, row, widths, strict=True))} |" for row in rows
                )
            )
        elif not isinstance(block, Plot):
            parts.append(block if isinstance(block, str) else block.text)
    return "\n\n".join(parts)


def as_html(title: str, blocks: Iterable[Block]) -> str:
    head = f'<meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    body = "\n".join(map(_element, blocks))
    return f'<!DOCTYPE html>\n<html lang="en"><head>{head}</head><body>\n{body}\n</body></html>\n'


def _element(block: Block) -> str:
    if isinstance(block, Heading):
        return f"<h{block.level}>{escape(block.text)}</h{block.level}>"
    if isinstance(block, Table):
        tags = ["th", *["td"] * (len(block.rows) - 1)]
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for tag, row in zip(tags, block.rows, strict=True)
        )
        head, *body = (f"<tr>{row}</tr>\n" for row in rows)
        return f"<table><thead>{head}</thead>{''.join(body)}</table>"
    if isinstance(block, Plot):
        source = f"data:image/png;base64,{base64.b64encode(block.png()).decode()}"
        return f'<p><img alt="{escape(block.description)}" src="{source}"></p>'
    if isinstance(block, Styled):
        return f'<p class="{block.role}">{escape(block.text)}</p>'
    return f"<p>{escape(block)}</p>"


def without_empty_columns(rows: Sequence[Sequence[str]]) -> Table:
    kept = (column for column in zip(*rows, strict=True) if any(column[1:]))
    return Table(list(zip(*kept, strict=True)))
