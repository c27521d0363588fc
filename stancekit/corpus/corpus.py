"""The corpus: posts in memory, interactions behind a query."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from stancekit.corpus import sql
from stancekit.corpus.codebook import Codebook
from stancekit.corpus.interactions import EMPTY, Interactions
from stancekit.corpus.names import CONTACTS
from stancekit.corpus.posts import NO_POSTS, OWN_AUTHOR
from stancekit.corpus.sources import FileState
from stancekit.ids import strings
from stancekit.store.codec import digest

ROW_COLUMNS = ("id", "user", "target", "text")


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """Posts and interactions. Get one from `load`."""

    posts: pa.Table
    tables: tuple[Interactions, ...] = ()
    memory: Mapping[str, pa.Table] = field(default_factory=dict)
    hashes: Mapping[str, str] = field(default_factory=dict)  # Of each file that was read.
    interactions_hash: str = ""
    synthetic: bool = False
    files: tuple[FileState, ...] = ()  # Those that queries read.
    classes: tuple[str, ...] = ()  # Those that the user named, if any.
    codebook: Codebook = field(default_factory=dict)
    attributes: tuple[pa.Table, ...] = ()  # Of users.

    def __repr__(self) -> str:
        return f"<Corpus: {len(self.posts):,} posts on {self.targets}, {sum(self.kinds.values()):,} interactions>"

    @cached_property
    def targets(self) -> list[str]:
        return sorted(pc.unique(self.posts["target"]).to_pylist())

    @cached_property
    def users(self) -> pa.Array:
        """Everyone who posts, acts or is acted on, sorted."""
        everyone = "SELECT user FROM posts UNION SELECT unnest([user, alter]) FROM interactions ORDER BY 1"
        return self.sql(everyone)["user"].combine_chunks()

    @cached_property
    def kinds(self) -> dict[str, int]:
        """The number of interaction rows of each kind."""
        return dict(sum((Counter(table.kinds) for table in self.tables), Counter()))

    @cached_property
    def offers(self) -> frozenset[str]:
        """Which of the needs that a feature can declare this corpus meets."""
        offers = {f"posts.{name}" for name in self.posts.column_names if pc.count(self.posts[name]).as_py()}
        if pc.all(pc.starts_with(self.posts["user"], OWN_AUTHOR)).as_py():
            offers.discard("posts.user")
        offers |= {f"interactions.{column}" for table in self.tables for column in table.columns}
        offers |= {f"kind.{kind}" for kind in self.kinds}
        offers |= {"interactions"} if self.kinds else set()
        offers |= {"contacts"} if self.kinds.keys() & CONTACTS else set()
        return frozenset(offers - {"posts.stance"})

    @cached_property
    def fingerprint(self) -> str:
        # Arrow leaves any bytes beneath a null, and they must not count.
        columns = [strings(column).fill_null("\0") for column in self.posts.columns]
        return digest(self.posts.column_names, columns, self.interactions_hash, dict(self.codebook))

    @contextmanager
    def connect(self, **tables: pa.Table) -> Iterator[DuckDBPyConnection]:
        """A DuckDB connection with the views `posts`, `interactions`, `contacts` and any tables given."""
        self._require_unchanged()
        with sql.connect({**self.memory, "posts": self.posts, **tables}) as db:
            rows = " UNION ALL ".join(f"FROM ({table.query})" for table in self.tables) or EMPTY
            db.execute(f"CREATE VIEW interactions AS {rows}")
            db.execute(f"CREATE VIEW contacts AS FROM interactions WHERE kind IN {CONTACTS} AND user <> alter")
            yield db
        self._require_unchanged()

    def _require_unchanged(self) -> None:
        for file in self.files:
            file.require_unchanged()

    def sql(self, query: str, **tables: pa.Table) -> pa.Table:
        """The result of a DuckDB query on `posts`, `interactions`, `contacts` and any tables given."""
        with self.connect(**tables) as db:
            table = db.sql(query).to_arrow_table()
        # Counts are decimals in a query, so that they add up alike in any order. NumPy needs floats.
        fields = [f.with_type(pa.float64()) if pa.types.is_decimal(f.type) else f for f in table.schema]
        return table.cast(pa.schema(fields))

    def unlabelled(self, columns: Iterable[str] = ()) -> Corpus:
        """What a feature may see: no stance, and of the other columns only those that it asks for."""
        visible = list(dict.fromkeys([*ROW_COLUMNS, *columns]))
        return replace(self, posts=self.posts.select(visible), codebook={}, attributes=())

    def without_posts(self) -> Corpus:
        """The interactions alone, so that a step cached on them outlives any change to the posts."""
        return replace(self, posts=NO_POSTS.select(ROW_COLUMNS), codebook={}, attributes=())
