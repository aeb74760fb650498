"""Build a few pages with the book's own settings."""

import os
import shutil
import subprocess
import sys

import yaml

from tools import pages

ROOT = pages.BOOK.parent


def build(source, names, **variables):
    """Build the named pages of `source`/book, and return the site's folder.

    The first page is the front page. `variables` are added to the environment.
    """
    shutil.copy(ROOT / "_config.yml", source)
    shutil.copytree(pages.BOOK / "_static", source / "book" / "_static")
    shutil.copy(pages.BOOK / "glossary.md", source / "book")  # `tools.terms` reads it
    first, *others = [f"book/{name}" for name in names]
    chapters = [{"file": page} for page in others]
    toc = {"format": "jb-book", "root": first, "chapters": chapters}
    (source / "_toc.yml").write_text(yaml.safe_dump(toc), encoding="utf-8")
    main = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", main, "build", source]
    subprocess.run(command, cwd=ROOT, env=os.environ | variables, check=True)
    return source / "_build" / "html"
