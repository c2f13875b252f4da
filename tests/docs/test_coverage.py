"""The manual has every command, method and problem code, and its links lead somewhere."""

import re

import pytest

from atlas_bridge import Bridge
from atlas_bridge.cli import main
from tests.docs.pages import DOCS, PAGES, ROOT
from tests.sql.lineage_cases import load_cases


def test_every_command_and_method_is_listed():
    manual = (DOCS / "commands.md").read_text()
    assert [name for name in main.commands if f"| `{name}" not in manual] == []
    api = manual.partition("## Python")[2]
    assert [name for name in vars(Bridge) if name[0] != "_" and not re.search(rf"[`.]{name}[`(]", api)] == []


def test_every_problem_code_has_a_fix():
    source = "".join(path.read_text() for path in (ROOT / "atlas_bridge").rglob("*.py"))
    codes = set(re.findall(r'(?:Problem|Unreadable)\(\s*"([a-z-]+)"', source))
    assert len(codes) > 10
    codes |= {code for case in load_cases() for code in case.problems}
    listed = "".join(re.findall(r"^\| (`.*?) \|", (DOCS / "troubleshooting.md").read_text(), re.MULTILINE))
    assert {code for code in codes if f"`{code}`" not in listed} == set()


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings], (path, anchor)
