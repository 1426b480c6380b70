"""Draws a transcript as the picture of a terminal, in SVG."""

import textwrap
from html import escape

_COLUMNS = 104
_CHARACTER_WIDTH = 8.4
_LINE_HEIGHT = 20
_MARGIN = 20
_BACKGROUND = "#1b1f27"
_PLAIN = "#d7dae0"
_COLOUR_BY_OPENING = {"> ": "#7ec8ff", "$ ": "#7ec8ff", "● ": "#9aa3b2", "Denied": "#ffb454"}


def as_svg(transcript: str, description: str) -> str:
    rows = []
    for line in transcript.splitlines():
        colour = next((colour for start, colour in _COLOUR_BY_OPENING.items() if line.startswith(start)), _PLAIN)
        pieces = textwrap.wrap(line, _COLUMNS, subsequent_indent="    ", break_on_hyphens=False)
        rows += [(piece, colour) for piece in pieces or [""]]

    width = round(_COLUMNS * _CHARACTER_WIDTH + 2 * _MARGIN)
    height = len(rows) * _LINE_HEIGHT + 2 * _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img">',
        f"<title>{escape(description)}</title>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{_BACKGROUND}"/>',
        '<g font-family="ui-monospace, Menlo, Consolas, \'DejaVu Sans Mono\', monospace" font-size="13.5">',
    ]
    for number, (text, colour) in enumerate(rows, 1):
        if text:
            place = f'x="{_MARGIN}" y="{_MARGIN + number * _LINE_HEIGHT - 6}"'
            parts.append(f'<text {place} fill="{colour}" xml:space="preserve">{escape(text)}</text>')
    return "\n".join([*parts, "</g>", "</svg>", ""])
