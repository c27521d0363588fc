"""Bluesky's Jetstream."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

import stancekit as sk
from stancekit_importers.bluesky_post import POST, Content, account, named, post_item

title = "Bluesky Jetstream"

_ACTS = {"app.bsky.feed.like": "like", "app.bsky.feed.repost": "retweet", "app.bsky.graph.follow": "follow"}
_EVENT_FIELDS = {"time_us", "commit", "collection", "account", "identity", "seq"}


class Event(Struct):
    """An event, or the part of it that says what happened: the second version of Jetstream has both in one object."""

    payload: Event | None = None
    commit: Event | None = None
    account: Event | None = None
    identity: Event | None = None
    did: str = ""
    time_us: int | None = None
    time: str | None = None
    rev: str = ""
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Raw = Raw(b"{}")
    active: bool | None = None
    status: str | None = None
    handle: str | None = None

    @property
    def seen(self) -> float | None:
        return self.time_us / 1e6 if self.time_us else sk.seconds(self.time)


Record = Event


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    event = record.get("payload", record)
    return isinstance(event, dict) and "did" in event and not _EVENT_FIELDS.isdisjoint(event)


@sk.hookimpl
def read(record: Event) -> Iterator[sk.Item | str]:
    event = record.payload or record
    change = event.commit or event.account or event.identity or event
    if not event.did:
        yield "no author"
    elif change.collection == POST or change.collection in _ACTS:
        yield _commit(event, change)
    elif change.active or change.status == "deleted":  # An account that has moved servers is active again later.
        version = f"{event.seen or change.seen or 0:020.6f}"
        yield sk.Item(f"at://{event.did}", event.did, version=version, account_deleted=not change.active)
    elif names := named(change.handle, event.did):
        yield sk.Item(f"name {event.did} {change.handle}", event.did, names=names)
    else:
        yield "not a post, like, repost or follow"


def _commit(event: Event, commit: Event) -> sk.Item:
    uri = f"at://{event.did}/{commit.collection}/{commit.rkey}"
    if commit.operation == "delete":
        return sk.Item(uri, event.did, version=commit.rev, deleted=True)
    content = msgspec.json.decode(commit.record, type=Content)
    if commit.collection == POST:
        item = post_item(uri, event.did, content, event.seen)
    else:
        subject = content.subject if isinstance(content.subject, str) else content.subject.uri
        item = sk.Item(uri, event.did, content.time(event.seen), links=[(_ACTS[commit.collection], account(subject))])
    item.version = commit.rev
    return item
