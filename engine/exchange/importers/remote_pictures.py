"""Download the pictures that a course shows from other hosts, for `--download-pictures`."""

from typing import NamedTuple

LARGEST_DOWNLOAD = 25 << 20

_SECONDS = 10
_CHUNK = 1 << 16


class Download(NamedTuple):
    content_type: str
    content: bytes


def download(address: str) -> Download | str:
    """The picture, or why there is none."""
    import requests

    url = f"https:{address}" if address.startswith("//") else address
    try:
        with requests.get(url, stream=True, timeout=_SECONDS) as reply:
            content_type = reply.headers.get("Content-Type", "").partition(";")[0].strip().lower()
            if not reply.ok:
                return f"its host answered with HTTP status {reply.status_code}"
            if not content_type.startswith("image/"):
                return "its host sent no picture"
            content = bytearray()
            for chunk in reply.iter_content(_CHUNK):
                content += chunk
                if len(content) > LARGEST_DOWNLOAD:
                    return f"it is over {LARGEST_DOWNLOAD >> 20} MB"
    except (requests.RequestException, ValueError) as error:
        return f"its download failed ({type(error).__name__})"
    return Download(content_type, bytes(content))
