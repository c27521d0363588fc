"""Mastodon statuses. Numeric ids hold on one server only, so a user is `name@server` and a post is its URI."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct

import stancekit as sk
from stancekit_importers.markup import plain

title = "Mastodon"


_NOT_OWN = re.compile(r'<blockquote.*?(?:</blockquote>|$)|<(p|span) class="quote-inline".*?(?:</\1>|$)', re.DOTALL)


class Account(Struct):
    id: str | int
    acct: str
    url: str | None = None

    @property
    def name(self) -> str:
        """By the host of its profile, which every server reports alike. `acct` may have another domain, or none."""
        name, _, domain = self.acct.partition("@")
        host = urlsplit(self.url or "").netloc.removeprefix("www.")
        return f"{name}@{host or domain}".lower()

    @property
    def handle(self) -> str:
        return sk.handle(self.acct if "@" in self.acct else self.name)


class Quote(Struct):
    quoted_status: Status | None = None


class Status(Struct):
    uri: str
    account: Account
    created_at: str
    edited_at: str | None = None
    content: str | None = None
    spoiler_text: str | None = None
    language: str | None = None
    id: str | int | None = None
    in_reply_to_id: str | int | None = None
    in_reply_to_account_id: str | int | None = None
    mentions: list[Account] | None = None
    reblog: Status | None = None
    quote: Quote | None = None


Record = Status


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    return {"account", "uri", "content"} <= record.keys()


@sk.hookimpl
def read(record: Status, state: dict[str | int, str]) -> Iterator[sk.Item]:
    """`state` has the name of each account id seen so far."""
    yield _item(record, state)
    for shown in filter(None, (record.reblog, record.quote.quoted_status if record.quote else None)):
        context = _item(shown, state)
        context.context = True
        yield context


def _item(record: Status, state: dict[str | int, str]) -> sk.Item:
    quoted = record.quote.quoted_status if record.quote else None
    statuses = filter(None, (record, record.reblog, quoted))
    accounts = [account for status in statuses for account in (*(status.mentions or ()), status.account)]
    state.update((account.id, account.name) for account in accounts)
    user = record.account.name
    item = sk.Item(record.uri, user, sk.seconds(record.created_at), community=user.rpartition("@")[2])
    item.language, item.version = (record.reblog or record).language, record.edited_at or ""
    item.names = [(account.handle, account.name) for account in accounts]
    if record.reblog:
        item.links = [("retweet", record.reblog.account.name)]
    else:
        content = plain(_NOT_OWN.sub("", record.content or ""))
        item.text = f"{record.spoiler_text or ''}\n{content}".strip() or None
        item.links = [("reply", state.get(record.in_reply_to_account_id))] if record.in_reply_to_account_id else []
        item.links += [("quote", quoted.account.name if quoted else None)] if record.quote else []
        item.links += [("mention", account.name) for account in record.mentions or ()]
        item.alias = _local_name(record.account.id, record.id)
        item.parent = _local_name(record.in_reply_to_account_id, record.in_reply_to_id)
    return item


def _local_name(account: str | int | None, status: str | int | None) -> str | None:
    """A reply names its parent by the server's own numbers. Two servers may share one of them, but hardly both."""
    return f"{account}/{status}" if account and status else None
