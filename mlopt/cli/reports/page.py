"""The memory report as one HTML page, which draws the JSON document that it holds."""

import json
from importlib.resources import files
from string import Template

from mlopt.cli.reports.document import Json
from mlopt.packing import Item, pack


def page_of(document: Json) -> str:
    data = {**document, "layouts": [_layout(function["buffers"]) for function in document["functions"]]}
    parts = {name: (files(__package__) / f"page.{name}").read_text("utf-8") for name in ("html", "css", "js")}
    # With no `<` in the data, nothing in it can end its script element.
    return Template(parts["html"]).substitute(parts, data=json.dumps(data).replace("<", "\\u003c"))


def _layout(buffers: list[Json]) -> list[int]:
    """Where to draw each buffer. Outside an arena only the run has addresses, so these are packed for the picture.

    Dynamic buffers have a band of their own, with one row for each.
    """
    offsets = [buffer["offset"] for buffer in buffers]
    for is_dynamic in (False, True):
        band = [n for n, it in enumerate(buffers) if it["offset"] is None and bool(it["dynamic"]) == is_dynamic]
        items = [Item(buffers[n]["first"], buffers[n]["last"], 1 if is_dynamic else buffers[n]["bytes"]) for n in band]
        for number, offset in zip(band, pack(items), strict=True):
            offsets[number] = offset
    return offsets
