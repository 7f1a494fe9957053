"""The README lists every page of the manual, and whatever names a page finds it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_page_is_listed():
    assert {ROOT / path for path, _ in links(PAGES[0])} >= set(PAGES[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in links(page):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_pages_that_code_and_messages_name_exist():
    folders = ["examples", "include", "kernels", "make", "packaging", "src", "tests"]
    files = [
        ROOT / "Makefile",
        ROOT / "setup.sh",
        *(path for each in folders for path in ROOT.glob(f"{each}/**/*")),
    ]
    named = {
        page.decode()
        for file in files
        if file.is_file()
        for page in re.findall(rb"\bdocs/[\w/-]+\.md", file.read_bytes())
    }
    assert named and [page for page in named if not (ROOT / page).exists()] == []
