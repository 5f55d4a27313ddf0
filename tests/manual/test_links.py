import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from PIL import Image

from bdx_desktop.gui.manual import anchor_of
from bdx_desktop.locations import DOCS_DIR

ROOT = DOCS_DIR.parent


def targets(path, tokens_of):
    addresses = (token.attrs.get("href") or token.attrs.get("src") for token in tokens_of(path))
    links = (urlsplit(address) for address in addresses if address)
    return [
        ((path.parent / (link.path or path.name)).resolve(), link.fragment)
        for link in links
        if not link.scheme
    ]


def test_links_anchors_and_pictures_exist(page, tokens_of):
    for target, anchor in targets(page, tokens_of):
        assert target.is_file()
        if target.suffix == ".png":
            Image.open(target).verify()
        elif anchor:
            pairs = pairwise(tokens_of(target))
            assert anchor in [
                anchor_of(text.content) for token, text in pairs if token.type == "heading_open"
            ]


def test_the_readme_lists_every_page_and_every_picture_is_shown(tokens_of):
    pages = {*DOCS_DIR.glob("*.md")}
    assert pages - {target for target, _ in targets(ROOT / "README.md", tokens_of)} == set()
    shown = {target for path in pages for target, _ in targets(path, tokens_of)}
    assert {*DOCS_DIR.glob("images/*")} - shown == set()


def test_the_source_files_that_a_page_names_exist(page, tokens_of):
    spans = (token.content for token in tokens_of(page) if token.type == "code_inline")
    for name in (span for span in spans if re.fullmatch(r"[\w.]+/[\w/.-]+\.(py|yml)", span)):
        assert (ROOT / name).exists() or Path(ROOT, "bdx_desktop", name).exists(), name
