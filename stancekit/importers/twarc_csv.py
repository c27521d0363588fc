"""X (Twitter) API v2 as twarc-csv flattens it."""

import html
import re
from collections.abc import Iterator

import msgspec

from stancekit.importers.item import Item, Platform, handle, seconds
from stancekit.importers.x_v2 import Mention

_ACCOUNTS = {
    "author.username": "author_id",
    "in_reply_to_username": "in_reply_to_user_id",
    "retweeted_username": "retweeted_user_id",
    "quoted_username": "quoted_user_id",
}


def _read(row: dict[str, str]) -> Iterator[Item | str]:
    if not (row.get("id") and row.get("author_id")):
        yield "no author"
        return
    for column in ("id", *_ACCOUNTS.values()):
        if re.fullmatch(r"[\d.,]+[eE]\+?\d+", row.get(column, "")):
            raise ValueError(f"a spreadsheet has rounded the id {row[column]}; import the original file")
    names = [
        (handle(row[name]), row[column]) for name, column in _ACCOUNTS.items() if row.get(name) and row.get(column)
    ]
    versions = re.findall(r"\d+", row.get("edit_history_tweet_ids", "")) or [row["id"]]
    item = Item(
        versions[0], row["author_id"], seconds(row.get("created_at")), language=row.get("lang") or None, names=names
    )
    item.version = row["id"].zfill(20)

    def link(kind: str, reference: str, column: str) -> list[tuple[str, str | None]]:
        return (
            [(kind, row.get(column) or None)] if row.get(column) or row.get(f"referenced_tweets.{reference}.id") else []
        )

    item.links = link("retweet", "retweeted", "retweeted_user_id")
    if not item.links:  # A retweet's row holds the original's text and mentions.
        item.text = html.unescape(row.get("text", "").replace("\\n", "\n")) or None
        mentions = msgspec.json.decode(row.get("entities.mentions") or "[]", type=list[str | Mention])
        item.links = link("reply", "replied_to", "in_reply_to_user_id") + link("quote", "quoted", "quoted_user_id")
        item.links += [("mention", handle(m) if isinstance(m, str) else m.id or handle(m.username)) for m in mentions]
    yield item


TWARC_CSV = Platform("twarc-csv", lambda row: {"id", "author_id", "text"} <= row.keys(), dict[str, str], lambda: _read)
