"""Bluesky's Jetstream."""

from collections.abc import Iterator

import msgspec
from msgspec import Raw, Struct, field

from stancekit.importers.item import Item, Platform, seconds

_ACTS = {"app.bsky.feed.like": "like", "app.bsky.feed.repost": "retweet", "app.bsky.graph.follow": "follow"}
_POST = "app.bsky.feed.post"


class Reference(Struct):
    """Any of the objects that point at a post or an account, some through another."""

    uri: str = ""
    did: str | None = None
    record: "Reference | None" = None
    parent: "Reference | None" = None
    features: "list[Reference]" = []


class Record(Struct):
    created: str | None = field(default=None, name="createdAt")
    text: str = ""
    langs: list[str] | None = None
    subject: Reference | str = ""
    reply: Reference | None = None
    embed: Reference | None = None
    facets: list[Reference] | None = None


class Event(Struct):
    """An event, or the commit in it: the second version of Jetstream has both in one object."""

    payload: "Event | None" = None
    commit: "Event | None" = None
    did: str = ""
    time_us: int | None = None
    time: str | None = None
    rev: str = ""
    operation: str = ""
    collection: str = ""
    rkey: str = ""
    record: Raw = Raw(b"{}")


def _account(uri: str) -> str | None:
    return uri.removeprefix("at://").partition("/")[0] or None


def _time(record: Record, event: Event) -> float | None:
    """The author's own clock, unless it is unreadable or over a day ahead of the server's."""
    seen = event.time_us / 1e6 if event.time_us else seconds(event.time)
    try:
        claimed = seconds(record.created)
    except ValueError:
        return seen
    return seen if claimed is None or (seen and claimed > seen + 86_400) else claimed


def _read(event: Event) -> Iterator[Item | str]:
    event = event.payload or event
    commit = event.commit or event
    if not event.did or (commit.collection != _POST and commit.collection not in _ACTS):
        yield "not a post, like, repost or follow"
        return
    item = Item(f"at://{event.did}/{commit.collection}/{commit.rkey}", event.did, version=commit.rev)
    if commit.operation == "delete":
        item.deleted = True
        yield item
        return
    record = msgspec.json.decode(commit.record, type=Record)
    item.time = _time(record, event)
    if commit.collection in _ACTS:
        subject = record.subject if isinstance(record.subject, str) else record.subject.uri
        item.links = [(_ACTS[commit.collection], _account(subject))]
    else:
        item.text, item.language = record.text or None, " ".join(record.langs or ()) or None
        quoted = record.embed and record.embed.record and (record.embed.record.record or record.embed.record)
        item.links = [("reply", _account(record.reply.parent.uri))] if record.reply and record.reply.parent else []
        item.links += [("quote", _account(quoted.uri))] if quoted and _POST in quoted.uri else []
        item.links += [("mention", each.did) for facet in record.facets or () for each in facet.features if each.did]
    yield item


BLUESKY = Platform("Bluesky Jetstream", lambda record: "did" in record or "payload" in record, Event, lambda: _read)
