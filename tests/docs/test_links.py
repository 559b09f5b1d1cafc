"""Every link leads somewhere, and every page can be reached."""

import re


def links(page):
    """The file and the anchor of each relative link."""
    for address in re.findall(r"\]\(([^)\s]+)\)", page.prose):
        if "://" not in address:
            file, _, anchor = address.partition("#")
            yield (page.path.parent / file).resolve() if file else page.path, anchor


def anchors(page):
    """As GitHub makes them from headings."""
    found = set()
    for heading in re.findall(r"^#+ (.+)", page.prose, re.M):
        anchor = first = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


def test_links_and_anchors_resolve(pages):
    broken = [
        f"{page}: {path}#{anchor}"
        for page in pages.values()
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(pages[path]))
    ]
    assert not broken, "\n".join(broken)


def test_each_page_is_in_its_table_of_contents(pages, root):
    for contents, folder in [("README.md", "docs"), ("docs/reference/README.md", "docs/reference")]:
        listed = {path for path, _ in links(pages[root / contents])} | {root / contents}
        assert set((root / folder).glob("*.md")) <= listed


def test_pages_that_the_source_names_exist(root):
    source = "".join(path.read_text("utf-8") for path in (root / "src").rglob("*.py"))
    named = set(re.findall(r"docs/[\w/-]+\.md", source))
    assert named and not [name for name in named if not (root / name).exists()]
