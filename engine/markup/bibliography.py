"""A BibTeX file as works to cite by author and year. pybtex parses it, and pylatexenc its LaTeX."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from engine.faults import CourseError, Fault, raise_faults, suggest

MOST_NAMES = 20
"""A longer list of authors ends in "et al."."""

_CONTAINERS = ("journal", "journaltitle", "booktitle")
_PUBLISHERS = ("publisher", "school", "institution", "organization")
_KINDS = {"phdthesis": "PhD thesis", "mastersthesis": "Master’s thesis", "techreport": "Report"}
_KINDS |= {"mathesis": _KINDS["mastersthesis"]}
_NOT_INHERITED = ("crossref", "doi", "url", "eprint", "subtitle", "note")
_WEB_ADDRESS = re.compile(r"https?://[^\s{}]+", re.IGNORECASE)
_LATEX = re.compile(r"[\\{}$~`]|--|''")
_BARE_SIGN = re.compile(r"(?<!\\)[%&#]")
_BRACED_SIGN = re.compile(r"\{\\?([_%&#~])\}")
_DOLLAR = re.compile(r"(?<!\\)\$")

Fields = dict[str, str]


class Work(NamedTuple):
    authors: str
    """As in a citation: "Breiman", "Ng and Jordan" or "Hastie et al."."""
    year: str
    """With a letter where authors and year repeat in the file, and "n.d." if there is none."""
    order: str
    """Sorts the list of references."""
    html: str
    text: str


class _Entry(NamedTuple):
    kind: str
    fields: Fields
    line: int


class _Name(NamedTuple):
    family: str
    full: str


class _Span(NamedTuple):
    text: str
    italic: bool = False
    address: str = ""

    @property
    def html(self) -> str:
        if self.address:
            return f'<a href="{escape(self.address)}">{escape(self.text)}</a>'
        return f"<cite>{escape(self.text)}</cite>" if self.italic else escape(self.text)


class _Reference(NamedTuple):
    """A work before its year is told apart from the others'."""

    authors: str
    year: str
    opening: str
    rest: list[_Span]


def read_bibliography(text: str, path: Path) -> dict[str, Work]:
    """Each work by its key. Raises CourseError."""
    entries = _entries(text, path)
    alike: dict[tuple[str, str], list[tuple[str, _Reference]]] = defaultdict(list)
    faults = []
    for key, entry in entries.items():
        try:
            reference = _reference(key, entry.kind, _with_inherited(entry, entries))
        except ValueError as error:
            faults.append(Fault(path, entry.line, f'in "{key}", {error}'))
        else:
            alike[reference.authors, reference.year].append((key, reference))
    raise_faults(faults)

    works = {}
    for group in alike.values():
        group.sort(key=lambda pair: (_folded(pair[1].opening), _folded(_text(pair[1].rest))))
        for number, (key, (authors, year, opening, rest)) in enumerate(group):
            order = f"{_folded(opening)}\t{year:>8}\t{number:06}"
            if len(group) > 1:
                year += ("" if year.isdigit() else "-") + _letters(number)
            spans = [_Span(f"{opening} ({year})."), *rest]
            works[key] = Work(authors, year, order, "".join(s.html for s in spans), _text(spans))
    return {key: works[key] for key in entries}


def _entries(text: str, path: Path) -> dict[str, _Entry]:
    from pybtex.database.input import bibtex
    from pybtex.scanner import Pattern, PybtexSyntaxError
    from pybtex.utils import CaseInsensitiveDict

    class Parser(bibtex.LowLevelParser):  # type: ignore[misc]
        """As lenient as Biber: `%` starts a comment, and an unknown @string stands for itself."""

        WHITESPACE = Pattern(r"(?:\s+|%.*)+", "whitespace")

        def parse_command(self) -> Any:
            if text[text.rfind("\n", 0, self.pos) + 1 : self.pos].lstrip().startswith("%"):
                raise bibtex.SkipEntry
            self.entry_line = self.lineno
            return super().parse_command()

        def substitute_macro(self, name: str) -> Any:
            return self.macros.get(name, name)

    parser = Parser(text, macros=CaseInsensitiveDict(bibtex.month_names))
    entries: dict[str, _Entry] = {}
    faults = []
    try:
        for kind, content in parser:
            if kind.lower() in ("string", "preamble"):
                continue
            key, written = content
            if key in entries:
                message = f'"{key}" is also the key on line {entries[key].line}. Rename one.'
                faults.append(Fault(path, parser.entry_line, message))
            # As in BibTeX, the first of a repeated field counts.
            values = {name.lower(): "".join(parts).split() for name, parts in reversed(written)}
            fields = {name: " ".join(words) for name, words in values.items() if words}
            entries.setdefault(key, _Entry(kind.lower(), fields, parser.entry_line))
    except PybtexSyntaxError as error:
        message = (
            f"the entry that starts here can't be read: {error.args[0]} on line {error.lineno}. "
            "Write @kind{key, field = {value}, …}, with commas between fields and each { closed."
        )
        raise CourseError(*faults, Fault(path, parser.entry_line, message)) from None
    raise_faults(faults)
    return entries


def _with_inherited(entry: _Entry, entries: dict[str, _Entry]) -> Fields:
    """A chapter or a paper takes what it lacks from the book that its `crossref` names."""
    if not (key := entry.fields.get("crossref")):
        return entry.fields
    parent = entries.get(key) or next(
        (entries[k] for k in entries if k.lower() == key.lower()), None
    )
    if parent is None:
        raise ValueError(f'crossref names "{key}", which is not here. {suggest(key, entries)}')
    inherited = {name: v for name, v in parent.fields.items() if name not in _NOT_INHERITED}
    if "title" in entry.fields and "title" in inherited:
        inherited.setdefault("booktitle", inherited["title"])
    return inherited | entry.fields


def _reference(key: str, kind: str, fields: Fields) -> _Reference:
    def field(*names: str) -> str:
        return next((_plain(fields[name]) for name in names if name in fields), "")

    title = ": ".join(filter(None, [field("title"), field("subtitle")]))
    container, publisher = field(*_CONTAINERS), field(*_PUBLISHERS)
    if names := _names(fields.get("author") or fields.get("editor", "")):
        authors, opening = _cited(names), _listed(names)
        if "author" not in fields:
            opening += ", eds." if len(names) > 1 else ", ed."
    elif organisation := field("organization", "institution"):
        authors = opening = organisation
        publisher = "" if publisher == organisation else publisher
    else:
        authors = opening = title or key
        title = ""

    issue, pages = field("number", "issue"), re.sub(r"\s*[-–]+\s*", "–", field("pages"))
    volume = field("volume") + (f"({issue})" if issue and "volume" in fields else "")
    in_book = container and not ("journal" in fields or "journaltitle" in fields)
    if not container or in_book:
        volume = volume and f"vol. {volume}"
        pages = pages and f"{'pp.' if '–' in pages else 'p.'} {pages}"
    genre = _KINDS.get(field("type") or kind, field("type"))
    number = "" if "volume" in fields else issue and f"no. {issue}"
    published = "" if _WEB_ADDRESS.search(fields.get("howpublished", "")) else field("howpublished")

    source = [_Span(container, italic=True), *map(_Span, (genre, volume, number, pages))]
    sentences = [
        _sentence([_Span(title, italic=not container)]),
        _sentence(source, "In " if in_book else ""),
        _sentence([_Span(_edition(field("edition")))]),
        _sentence([_Span(published), _Span(publisher)]),
        # Other kinds' notes are where reference managers keep their own records.
        _sentence([_Span(field("note") if kind == "unpublished" else "")]),
    ]
    rest = [span for sentence in sentences for span in sentence]
    for link in _links(fields):
        rest += [_Span(" "), link]
    written_year = field("year", "date")
    year = re.search(r"\d{4}", written_year)
    return _Reference(authors, year[0] if year else written_year or "n.d.", opening, rest)


def _edition(written: str) -> str:
    if written.isdigit():
        return f"Edition {written}"
    return f"{written} edition" if written.isalnum() else written


def _sentence(parts: list[_Span], start: str = "") -> list[_Span]:
    spans: list[_Span] = []
    for part in parts:
        if part.text:
            spans += [_Span(", " if spans else f" {start}"), part]
    if spans and not spans[-1].text.endswith((".", "?", "!")):
        spans.append(_Span("."))
    return spans


def _links(fields: Fields) -> Iterator[_Span]:
    def verbatim(name: str) -> str:
        return re.sub(r"\\url\b|[\\{}]", "", fields.get(name, ""))

    known = []
    if doi := re.search(r"10\.\d+/\S+", unquote(verbatim("doi"))):
        known.append(doi[0])
        yield _Span(f"doi:{doi[0]}", address=f"https://doi.org/{quote(doi[0])}")
    archive = fields.get("archiveprefix") or fields.get("eprinttype", "")
    eprint = f"arXiv:{verbatim('eprint')}" if archive.lower() == "arxiv" else verbatim("eprint")
    # Google Scholar gives "arXiv preprint arXiv:1412.6980" as the journal.
    mentions = " ".join([eprint, *map(verbatim, _CONTAINERS)])
    if arxiv := re.search(r"(?i)arxiv: ?(\d{4}\.\d+(?:v\d+)?|[a-z.-]+/\d{7})", mentions):
        known.append(arxiv[1])
        yield _Span(f"arXiv:{arxiv[1]}", address=f"https://arxiv.org/abs/{arxiv[1]}")
    for name in ("url", "howpublished", "note"):
        if found := _WEB_ADDRESS.search(_BRACED_SIGN.sub(r"\1", fields.get(name, ""))):
            address = found[0].replace("\\", "")
            if not unquote(address).endswith(tuple(known)):
                yield _Span(address, address=address)
            return


def _names(written: str) -> list[_Name]:
    from pybtex.bibtex.utils import split_name_list
    from pybtex.database import Person
    from pybtex.exceptions import PybtexError

    names = []
    for name in filter(None, split_name_list(written)[: MOST_NAMES + 1]):
        try:
            person = Person(name)
        except PybtexError:
            raise ValueError(
                f'the name "{name}" has too many commas. Put "and" between names, '
                "and braces around an organisation's name."
            ) from None
        family = _plain(" ".join(person.prelast_names + person.last_names))
        given = _plain(" ".join(person.first_names + person.middle_names))
        lineage = _plain(" ".join(person.lineage_names))
        names.append(_Name(family or given, ", ".join(filter(None, [family, given, lineage]))))
    return names


def _cited(names: list[_Name]) -> str:
    if len(names) > 2 or (len(names) == 2 and names[1].full == "others"):
        return f"{names[0].family} et al."
    return " and ".join(name.family for name in names)


def _listed(names: list[_Name]) -> str:
    *others, last = (name.full for name in names)
    if others and (last == "others" or len(names) > MOST_NAMES):
        return f"{'; '.join(others)} et al."
    return f"{'; '.join(others)} and {last}" if others else last


def _plain(latex: str) -> str:
    if not _LATEX.search(latex):
        return latex
    # Exports leave these signs bare, where LaTeX would drop them or the rest of the line.
    source = _BARE_SIGN.sub(r"\\\g<0>", latex)
    if len(_DOLLAR.findall(source)) % 2:
        source = _DOLLAR.sub(r"\\$", source)
    try:
        text = _decoder()(source)
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        # pylatexenc fails in all these ways on a command that lacks its arguments.
        raise ValueError(f'the LaTeX of "{latex[:60]}" can\'t be read. Simplify it.') from None
    return unicodedata.normalize("NFC", " ".join(text.split()))


@functools.cache
def _decoder() -> Callable[[str], str]:
    from pylatexenc import latex2text, latexwalker, macrospec

    grammar = latexwalker.get_default_latex_context_db()
    grammar.add_context_category("links", [macrospec.MacroSpec("href", "{{")], prepend=True)
    texts = {"href": "%(2)s", "url": "%s", "textquotesingle": "'", "textunderscore": "_"}
    texts |= {logo: logo for logo in ("TeX", "LaTeX", "BibTeX")}
    meanings = latex2text.get_default_latex_context_db()
    specs = [latex2text.MacroTextSpec(name, text) for name, text in texts.items()]
    meanings.add_context_category("references", specs, prepend=True)
    # Without this, the text inside a command that it has no rule for, such as \texttt, is lost.
    meanings.set_unknown_macro_spec(latex2text.MacroTextSpec("", discard=False))
    decoder = latex2text.LatexNodes2Text(latex_context=meanings)
    return functools.partial(decoder.latex_to_text, latex_context=grammar)


def _text(spans: list[_Span]) -> str:
    return "".join(span.text for span in spans)


def _folded(text: str) -> str:
    """Without case, accents and punctuation, so that Öztürk sorts beside Owen."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if letter.isalnum() or letter == " ")


def _letters(number: int) -> str:
    """a, b, … z, aa, ab, …"""
    rounds, letter = divmod(number, len(ascii_lowercase))
    return (_letters(rounds - 1) if rounds else "") + ascii_lowercase[letter]
