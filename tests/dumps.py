"""Invented records in the shapes of the platforms' exports."""

import json

TIME = "2024-02-01T10:00:00.000Z"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def comment(name, author, parent, body="on the tram", **more):
    return {
        "id": name,
        "author": author,
        "parent_id": parent,
        "body": body,
        "created_utc": 1706781600,
        "subreddit": "Town",
    } | more


def tweet(name, author, text="on the tram", mentions=(), refers=(), **more):
    entities = {"mentions": [{"username": f"User{user}", "id": user} for user in mentions]}
    referenced = [{"type": kind, "id": other} for kind, other in refers]
    return {
        "id": name,
        "author_id": author,
        "created_at": TIME,
        "text": text,
        "entities": entities,
        "referenced_tweets": referenced,
    } | more


def old_tweet(name, author, mentions=(), **more):
    entities = {"user_mentions": [{"id_str": user} for user in mentions]}
    user = {"id_str": author, "screen_name": f"User{author}"}
    return {
        "id_str": name,
        "user": user,
        "created_at": "Thu Feb 01 10:00:00 +0000 2024",
        "text": "cut\u2026",
        "entities": entities,
    } | more


def event(author, collection, key, rev="1", **record):
    commit = {
        "rev": rev,
        "operation": "create" if record else "delete",
        "collection": f"app.bsky.{collection}",
        "rkey": key,
    }
    return {
        "did": f"did:plc:{author}",
        "time_us": 1706781600 * 10**6,
        "kind": "commit",
        "commit": commit | ({"record": record} if record else {}),
    }


def at(author):
    return {"uri": f"at://did:plc:{author}/app.bsky.feed.post/x"}


def account(number, name, server="one.example"):
    return {"id": number, "acct": name, "url": f"https://{server}/@{name}"}


def status(number, author, content="<p>on the tram</p>", **more):
    return {
        "id": number,
        "uri": f"{author['url']}/{number}",
        "account": author,
        "created_at": TIME,
        "content": content,
    } | more
