"""The manual's pages, and the examples in them."""

import os
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, *languages):
    return re.findall(rf"^```(?:{'|'.join(languages)})\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def examples(*languages):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(blocks(page, *languages), 1)
    ]


def assert_generated(page, heading, lines):
    """All that follows the heading is these lines. With UPDATE_DOCS set, it is made so."""
    current = page.read_text().partition(heading)[0] + heading + "\n".join(lines) + "\n"
    if os.environ.get("UPDATE_DOCS"):
        page.write_text(current)
    assert page.read_text() == current, "Rewrite it with: UPDATE_DOCS=1 pytest tests/docs"
