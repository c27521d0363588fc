"""Mastodon statuses. Numeric ids hold on one server only, so a user is `name@server` and a post is its URI."""

import html
import re
from collections.abc import Iterator
from urllib.parse import urlsplit

from msgspec import Struct

from stancekit.importers.item import Item, Platform, Read, seconds

_NOT_OWN = re.compile(r'<blockquote.*?(?:</blockquote>|$)|<(p|span) class="quote-inline".*?(?:</\1>|$)', re.DOTALL)


class Account(Struct):
    id: str | int
    acct: str
    url: str

    @property
    def name(self) -> str:
        return (self.acct if "@" in self.acct else f"{self.acct}@{urlsplit(self.url).netloc}").lower()


class Quote(Struct):
    quoted_status: "Status | None" = None


class Status(Struct):
    uri: str
    account: Account
    created_at: str
    edited_at: str | None = None
    content: str = ""
    spoiler_text: str = ""
    language: str | None = None
    in_reply_to_account_id: str | int | None = None
    mentions: list[Account] = []
    reblog: "Status | None" = None
    quote: Quote | None = None


def _plain(content: str) -> str:
    lines = re.sub(r"<br\s*/?>|</p>|</li>", "\n", _NOT_OWN.sub("", content))
    return html.unescape(re.sub(r"<[^<>]*>", "", lines))


def _reader() -> Read:
    seen: dict[str | int, str] = {}

    def read(status: Status) -> Iterator[Item]:
        seen.update((account.id, account.name) for account in (*status.mentions, status.account))
        user = status.account.name
        item = Item(status.uri, user, seconds(status.created_at), community=user.rpartition("@")[2])
        item.language, item.version = (status.reblog or status).language, status.edited_at or ""
        if status.reblog:
            item.links = [("retweet", status.reblog.account.name)]
        else:
            item.text = f"{status.spoiler_text}\n{_plain(status.content)}".strip() or None
            quoted = status.quote and status.quote.quoted_status
            item.links = [("reply", seen.get(status.in_reply_to_account_id))] if status.in_reply_to_account_id else []
            item.links += [("quote", quoted.account.name if quoted else None)] if status.quote else []
            item.links += [("mention", account.name) for account in status.mentions]
        yield item

    return read


MASTODON = Platform("Mastodon", lambda record: {"account", "uri", "content"} <= record.keys(), Status, _reader)
