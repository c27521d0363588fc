"""YouTube's comment threads and comments, from the Data API: pages, or their items one by one."""

import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

import stancekit as sk
from stancekit_importers.markup import plain

title = "YouTube comments"

_HANDLE = re.compile(r"@[\w.-]*\w")


class Channel(Struct):
    value: str | None = None


class Snippet(Struct, rename="camel"):
    top_level_comment: Record | None = None
    video_id: str | None = None
    parent_id: str | None = None
    author_channel_id: Channel | None = None
    author_display_name: str | None = None
    text_original: str | None = None
    text_display: str | None = None
    published_at: str | None = None
    updated_at: str | None = None

    @property
    def user(self) -> str | None:
        return self.author_channel_id.value if self.author_channel_id else None

    @property
    def handle(self) -> str | None:
        """Older comments show a display name, which is not unique."""
        name = self.author_display_name or ""
        return sk.handle(name) if name.startswith("@") else None


class Replies(Struct):
    comments: list[Record] | None = None


class Record(Struct):
    """A page, a thread or a comment."""

    items: list[Record] | None = None
    id: str | None = None
    snippet: Snippet | None = None
    replies: Replies | None = None


@sk.hookimpl
def recognise(record: dict[str, Any]) -> bool:
    snippet = record.get("snippet")
    is_item = isinstance(snippet, dict) and ("topLevelComment" in snippet or "textDisplay" in snippet)
    return is_item or str(record.get("kind")).startswith("youtube#comment")


@sk.hookimpl
def read(record: Record, state: dict[str, str]) -> Iterator[sk.Item | str]:
    """`state` has the channel of each comment id and each handle seen so far."""
    comments = list(_comments(record))
    for name, snippet, _ in comments:
        if snippet.user:
            state.update((key, snippet.user) for key in (name, snippet.handle) if key)
    if not comments:
        yield "an error or an empty page"
    for name, snippet, video in comments:
        yield _item(name, snippet.user, snippet, video, state) if snippet.user else "no author"


def _comments(record: Record, video: str | None = None) -> Iterator[tuple[str, Snippet, str | None]]:
    snippet = record.snippet or Snippet()
    video = snippet.video_id or video
    if snippet.top_level_comment:
        yield from _comments(snippet.top_level_comment, video)
    elif record.id and record.snippet:
        yield record.id, snippet, video
    for member in record.items or (record.replies and record.replies.comments) or ():
        yield from _comments(member, video)


def _item(name: str, user: str, snippet: Snippet, video: str | None, channels: dict[str, str]) -> sk.Item:
    text = snippet.text_original or plain(snippet.text_display or "")
    item = sk.Item(name, user, sk.seconds(snippet.published_at), text or None, community=video)
    item.version = snippet.updated_at or ""
    mentioned = [(handle, channels[handle]) for handle in _HANDLE.findall(text.lower()) if handle in channels]
    item.names = [(snippet.handle, user), *mentioned] if snippet.handle else mentioned
    item.links = [("mention", channel) for _, channel in mentioned]
    if snippet.parent_id in channels:
        item.links.insert(0, ("reply", channels[snippet.parent_id]))
    item.parent, item.thread = snippet.parent_id, snippet.parent_id or name
    return item
