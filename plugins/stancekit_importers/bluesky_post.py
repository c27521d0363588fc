"""What a Bluesky record means, whether it came through Jetstream or in a view."""

from msgspec import Struct, field

import stancekit as sk

POST = "app.bsky.feed.post"
_CLOCK_TOLERANCE = 86_400  # An author's clock may be in the wrong time zone, but no further ahead.
_UNVERIFIED = "handle.invalid"  # What Bluesky shows for every account whose handle failed its check.


class Reference(Struct):
    """Any of the objects that point at a post or an account, some through another."""

    uri: str | None = None
    did: str | None = None
    record: Reference | None = None
    parent: Reference | None = None
    root: Reference | None = None


class Span(Struct, rename="camel"):
    byte_start: int = 0
    byte_end: int = 0


class Facet(Struct):
    features: list[Reference] | None = None
    index: Span | None = None


class Content(Struct):
    created: str | None = field(default=None, name="createdAt")
    created_at: str | None = None  # As the Python SDK writes it.
    text: str | None = None
    langs: list[str] | None = None
    subject: Reference | str = ""
    reply: Reference | None = None
    embed: Reference | None = None
    facets: list[Facet] | None = None

    def time(self, seen: float | None) -> float | None:
        """The author's own clock, unless it is unreadable or ahead of the server's."""
        claimed = readable_time(self.created or self.created_at)
        return seen if claimed is None or (seen and claimed > seen + _CLOCK_TOLERANCE) else claimed


def readable_time(time: str | None) -> float | None:
    """Authors may write any time, such as the year 0, and a view repeats it."""
    try:
        return sk.seconds(time)
    except ValueError:
        return None


def account(uri: str | None) -> str | None:
    return (uri or "").removeprefix("at://").partition("/")[0] or None


def named(handle: str | None, did: str) -> list[tuple[str, str]]:
    return [(sk.handle(handle), did)] if handle and handle != _UNVERIFIED else []


def post_item(uri: str, user: str, content: Content, seen: float | None) -> sk.Item:
    links, names = [], []
    if content.reply and content.reply.parent:
        links.append(("reply", account(content.reply.parent.uri)))
    if content.embed and content.embed.record:
        quoted = (content.embed.record.record or content.embed.record).uri
        if quoted and POST in quoted:
            links.append(("quote", account(quoted)))
    for facet in content.facets or ():
        for did in (feature.did for feature in facet.features or () if feature.did):
            links.append(("mention", did))
            names += named(_handle_at(content.text or "", facet.index or Span()), did)
    language = " ".join(content.langs or ()) or None
    item = sk.Item(uri, user, content.time(seen), content.text or None, links, language=language, names=names or None)
    if reply := content.reply:
        item.parent, item.thread = (post.uri if post else None for post in (reply.parent, reply.root))
    else:
        item.thread = uri
    return item


def _handle_at(text: str, span: Span) -> str | None:
    shown = text.encode()[span.byte_start : span.byte_end].decode(errors="ignore")
    return shown if shown.startswith("@") else None
