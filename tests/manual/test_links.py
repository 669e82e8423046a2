import re

import pytest

from tests.manual.pages import DOCS, PAGES, ROOT, prose_of


def links_of(page):
    """Each link within the repository, as its file and its anchor."""
    for link in re.findall(r"\]\(([^)\s]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        if "://" not in path:
            yield ((page.parent / path).resolve() if path else page), anchor


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = [
        f"{file.name}#{anchor}"
        for file, anchor in links_of(page)
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]

    assert not broken


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) <= {file for file, _ in links_of(ROOT / "README.md")}


def test_every_picture_is_shown():
    assert set(DOCS.glob("images/*")) <= {file for page in PAGES for file, _ in links_of(page)}


def test_the_source_names_only_pages_that_exist():
    folders = "benchmarks", "common", "examples", "services", "src", "tests", "tools", "training"
    files = (file for folder in folders for file in (ROOT / folder).rglob("*.py"))
    named = {name for file in files for name in re.findall(r"docs/([\w-]+\.md)", file.read_text("utf-8"))}

    assert named <= {page.name for page in PAGES}
