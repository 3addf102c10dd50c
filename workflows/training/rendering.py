"""A report as plain text, and as one web page that needs nothing else."""

import base64
from collections.abc import Iterable
from html import escape

from workflows.training.report import Block, Heading, Plot, Table

_STYLE = """
body { font-family: Inter, system-ui, sans-serif; color: #17202c; background: white;
  max-width: 62em; margin: 1.5em auto; padding: 0 1em; }
table { border-collapse: collapse; margin: 0.6em 0; }
th, td { border-bottom: 1px solid #dde1e8; padding: 3px 9px; text-align: left; }
th { color: #566273; }
img { max-width: 100%; }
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
                "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
            )
        elif isinstance(block, str):
            parts.append(block)
    return "\n\n".join(parts)


def as_html(blocks: Iterable[Block]) -> str:
    head = f'<meta charset="utf-8"><title>Stresslab model report</title><style>{_STYLE}</style>'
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
        return "<table>" + "\n".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
    if isinstance(block, Plot):
        source = f"data:image/png;base64,{base64.b64encode(block.png()).decode()}"
        return f'<p><img alt="{escape(block.description)}" src="{source}"></p>'
    return f"<p>{escape(block)}</p>"
