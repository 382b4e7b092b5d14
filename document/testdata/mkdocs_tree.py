"""Compare how Python-Markdown renders two folders of Markdown, under the extensions of MkDocs.

usage: python mkdocs_tree.py BEFORE AFTER

It needs markdown, pymdown-extensions, markdown-callouts and pyyaml. It exits with 1 if a page's tags,
code or front matter keys differ, or if a link within a page no longer reaches its target.
Empty anchors, which keep the ids of headings, are counted apart.
"""

import re
import sys
from html.parser import HTMLParser
from pathlib import Path

import markdown
import yaml

EXTENSIONS = ["admonition", "attr_list", "callouts", "def_list", "footnotes", "pymdownx.superfences", "tables", "toc"]


class Page(HTMLParser):
    """The tags and the code of a rendered page, in order, with its ids and the fragments that it links to."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tree: list[str] = []
        self.ids: set[str] = set()
        self.fragments: set[str] = set()
        self.anchors = 0
        self.in_code = False
        text = path.read_text(encoding="utf-8")
        front = re.match(r"---\n(.*?)\n---\n", text, re.DOTALL)
        if front:
            self.tree.append(" ".join(yaml.safe_load(front[1])))
            text = text[front.end() :]
        self.feed(markdown.markdown(text, extensions=EXTENSIONS))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        if "id" in values:
            self.ids.add(values["id"])
        if values.get("href", "").startswith("#"):
            self.fragments.add(values["href"][1:])
        if tag == "a" and list(values) == ["id"]:
            self.anchors += 1
            return
        self.in_code = self.in_code or tag == "code"
        self.tree.append(" ".join([tag, *(values.get(name, "") for name in ("class", "href", "src"))]))

    def handle_endtag(self, tag: str) -> None:
        self.in_code = self.in_code and tag != "code"
        if tag != "a":
            self.tree.append("/" + tag)

    def handle_data(self, data: str) -> None:
        if self.in_code:
            self.tree.append(" ".join(data.split()))


def main(before: Path, after: Path) -> int:
    pages = sorted(before.rglob("*.md"))
    faulty = 0
    anchors = 0
    for path in pages:
        old, new = Page(path), Page(after / path.relative_to(before))
        dead = (old.fragments & old.ids) - new.ids
        anchors += new.anchors - old.anchors
        if old.tree != new.tree or dead:
            faulty += 1
            print(f"{path.name}: same tree: {old.tree == new.tree}, dead links: {sorted(dead)}")
    print(f"{len(pages) - faulty} of {len(pages)} pages are the same, with {anchors} anchors added")
    return 1 if faulty else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2])))
