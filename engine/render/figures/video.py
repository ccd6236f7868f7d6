"""Where a video plays. Nothing here, or on the page, contacts its host before the reader asks."""

import re
from typing import Literal, NamedTuple
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

_FILES = (".mp4", ".m4v", ".mov", ".webm", ".ogv", ".ogg")
_YOUTUBE = ("youtube.com", "youtube-nocookie.com", "youtu.be")
_YOUTUBE_PATH = re.compile(r"/(?:(?:embed|shorts|live|v|watch)/)?([\w-]{11})/?", re.ASCII)
_VIMEO_PATH = re.compile(
    r"(?:/channels/[^/]+|/(?:groups|album|showcase)/[^/]+|/manage)?(?:/videos?)?"
    r"/([0-9]+)(?:/([0-9a-f]+))?/?"
)
_TIME = re.compile(r"(?:([0-9]{1,3})h)?(?:([0-9]{1,4})m)?(?:([0-9]{1,6})(?:\.[0-9]+)?s?)?")


class Video(NamedTuple):
    address: str
    """Where the plain link leads."""
    player: str
    """What the frame or the video element loads."""
    kind: Literal["frame", "file"]
    host: str
    """The player's host, for the reader to see before it is contacted."""


def video_of(address: str) -> Video:
    """Raises ValueError with the next step."""
    address = address.strip()
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(
            f'"{address}" is not a web address. Give the video\'s whole address, from https://. '
            'For a file of the course, write <video controls src="clip.mp4"></video>.'
        )
    # A browser reads a backslash as a slash, and so could contact another host than is shown.
    if re.search(r"[@\\\s]", parts.netloc):
        raise ValueError(
            "a video's address can't have a user name, a space or a backslash before its path. "
            "Give the address that anyone may open."
        )
    host = parts.hostname.removeprefix("www.")
    query = dict(parse_qsl(parts.fragment) + parse_qsl(parts.query))
    if any(host == name or host.endswith(f".{name}") for name in _YOUTUBE):
        return Video(address, _youtube(parts, query), "frame", "youtube-nocookie.com")
    if parts.path.lower().endswith(_FILES):
        return Video(address, address, "file", host)
    if host in ("vimeo.com", "player.vimeo.com") and (found := _VIMEO_PATH.fullmatch(parts.path)):
        options = _options(h=found[2] or query.get("h"), dnt=1, autoplay=1)
        start = f"#t={_seconds(query['t'])}s" if "t" in query else ""
        player = f"https://player.vimeo.com/video/{found[1]}?{options}{start}"
        return Video(address, player, "frame", "vimeo.com")
    if parts.scheme == "http":
        raise ValueError(
            "browsers refuse to show an http:// player inside a published page. "
            "Give its https:// address, or write a plain link."
        )
    return Video(address, address, "frame", host)


def _youtube(parts: SplitResult, query: dict[str, str]) -> str:
    found = _YOUTUBE_PATH.fullmatch(f"/{query['v']}" if "v" in query else parts.path)
    if not found and ("v" in query or "list" not in query):
        raise ValueError(
            "this YouTube address names no video or playlist. Copy the one under Share."
        )
    options = _options(
        list=query.get("list"),
        start=_seconds(query.get("t") or query.get("start", "")),
        end=_seconds(query.get("end", "")),
        autoplay=1,
    )
    name = found[1] if found else "videoseries"
    return f"https://www.youtube-nocookie.com/embed/{name}?{options}"


def _options(**options: str | int | None) -> str:
    return urlencode({name: value for name, value in options.items() if value})


def _seconds(time: str) -> int:
    if not (found := _TIME.fullmatch(time)):
        raise ValueError(f'"{time}" is not a time in a video. Write it as t=90 or t=1m30s.')
    hours, minutes, seconds = (int(part or 0) for part in found.groups())
    return hours * 3600 + minutes * 60 + seconds
