"""Mark a finished page as not for students, so that no template of a course can leave that out."""

from html.parser import HTMLParser

_NO_INDEX = '<meta name="robots" content="noindex">\n'
_CHUNK = 2000
_IN_HEAD = ("html", "head", "title", "meta", "link", "base", "style", "script", "noscript")


class _BodyFinder(HTMLParser):
    """Finds the line and column where the head ends, and where the body's content starts."""

    head_end: tuple[int, int] | None = None
    body: tuple[int, int] | None = None
    body_tag = ""

    def handle_endtag(self, tag: str) -> None:
        if tag == "head" and not self.body:
            self.head_end = self.getpos()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag not in _IN_HEAD and not self.body:
            self.body = self.getpos()
            self.body_tag = (tag == "body" and self.get_starttag_text()) or ""


def with_banner(page: str, banner: str) -> str:
    """With `noindex` in its head, and the banner first in its body."""

    def offset(position: tuple[int, int] | None) -> int:
        if position is None:
            return len(page)
        line, column = position
        return len(page) - len(page.split("\n", line - 1)[-1]) + column

    finder = _BodyFinder()
    for start in range(0, len(page), _CHUNK):
        if not finder.body:
            finder.feed(page[start : start + _CHUNK])
    head_end = offset(finder.head_end or finder.body)
    content = offset(finder.body) + len(finder.body_tag)
    no_index = "" if _NO_INDEX in page[:head_end] else _NO_INDEX
    return f"{page[:head_end]}{no_index}{page[head_end:content]}\n{banner}{page[content:]}"
