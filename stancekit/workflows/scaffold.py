"""`plugin new`: an installable package with a working feature and its test."""

import re
from pathlib import Path

from stancekit.errors import StancekitError
from stancekit.registry.find import RESERVED, Catalogue
from stancekit.settings.resolve import PathLike
from stancekit.store.atomic import write_text

_FILES = {
    "pyproject.toml": """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "stancekit-{name}"
version = "0.1.0"
requires-python = ">=3.15"
dependencies = ["stancekit"]

[project.entry-points."stancekit.features"]
{name} = "{module}"
""",
    "{module}/__init__.py": '''\
"""Mutual contacts: two users are joined if each has contacted the other."""

import stancekit as sk

needs = ["posts.user", "contacts"]


class Options(sk.GraphOptions):
    min_count: int = 1


@sk.hookimpl
def build(corpus, options):
    """Give a table of edges. stancekit embeds it with node2vec, and trains the head."""
    return corpus.sql(f"""
        WITH pairs AS (SELECT user, alter, sum(count) AS count FROM contacts GROUP BY ALL)
        SELECT a.user, a.alter, least(a.count, b.count) AS weight
        FROM pairs a JOIN pairs b ON a.user = b.alter AND a.alter = b.user
        WHERE weight >= {{options.min_count}}
    """)
''',
    "tests/test_{module}.py": """\
import stancekit as sk


def test_the_feature_keeps_the_contract():
    assert sk.check_plugin("{name}").coverage > 0.5
""",
    "README.md": """\
# {name}

A feature for stancekit. In the environment where stancekit is installed:

```sh
pip install --editable . pytest
pytest
stancekit run --features {name},ego
```
""",
}


def new_plugin(name: str, out: PathLike | None = None) -> Path:
    """Write the package to `out`, by default a folder called `name`, and give its path."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise StancekitError(f"{name!r} cannot name a feature. Use lower-case letters, digits and hyphens.")
    folder, name = Path(out or name), name.replace("_", "-")
    if name in (*RESERVED, "features", *Catalogue().names("feature")):
        raise StancekitError(f"The name {name!r} is taken. Choose another.")
    if folder.is_file() or any(folder.glob("*")):
        raise StancekitError(f"{folder} is not an empty folder. Choose another with --out.")
    names = {"name": name, "module": f"stancekit_{name.replace('-', '_')}"}
    for path, content in _FILES.items():
        write_text(folder / path.format(**names), content.format(**names))
    return folder
