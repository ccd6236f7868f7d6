import pickle
import random
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from engine.faults import CourseError
from engine.markup.bibliography import read_bibliography

EXPORTED = r"""
% Kept by ada@example.org
@string{jr = "Journal of Rain"}
@Article{wet, author = {M{\"u}ller, J\'{e}r\^{o}me and Ludwig van der Berg},
  title = {{Rain} in 50% of $\alpha$ days \& \emph{nights}}, journal = jr # " Studies",
  % note = {not this},
  year = 2001, month = Sept, volume = 4, number = {2}, pages = {5--32}, doi = {10.1000/a\_b<1>}}
%@book{dropped, title = {Commented out}}
@inproceedings{talk, author = {Ito, Ai}, title = {Clouds}, pages = {1-9}, crossref = {Meeting}}
@proceedings{meeting, editor = {Roy, Bo}, title = {Weather Meeting}, year = {1999},
  publisher = {Sky Press}}
@comment{jabref-meta: databaseType:bibtex;}
"""


def read(text):
    return read_bibliography(text, Path("refs.bib"))


def one(fields):
    return read(f"@online{{key, {fields}}}")["key"]


def links(work):
    return [a["href"] for a in BeautifulSoup(work.html, "html.parser")("a")]


def test_an_exported_file():
    works = read(EXPORTED)
    assert list(works) == ["wet", "talk", "meeting"]
    assert works["wet"].text == (
        "Müller, Jérôme and van der Berg, Ludwig (2001). Rain in 50% of α days & nights. "
        "Journal of Rain Studies, 4(2), 5–32. doi:10.1000/a_b<1>"
    )
    assert links(works["wet"]) == ["https://doi.org/10.1000/a_b%3C1%3E"]
    assert works["talk"].text == "Ito, Ai (1999). Clouds. In Weather Meeting, pp. 1–9. Sky Press."
    assert pickle.loads(pickle.dumps(works)) == works


@pytest.mark.parametrize(
    ("fields", "authors", "year"),
    [
        ("author = {Ann Lee}, year = 2020", "Lee", "2020"),
        ("author = {Lee, A. AND Bo Wu}, date = {2019-05-01}", "Lee and Wu", "2019"),
        ("author = {A Lee and B Wu and C Ek}, year = {in press}", "Lee et al.", "in press"),
        ("author = {Lee, Ann and others}, year = {}", "Lee et al.", "n.d."),
        ("author = {{Rain and Snow, Inc.}}", "Rain and Snow, Inc.", "n.d."),
        ("author = {}, editor = {Bo Wu}", "Wu", "n.d."),
        ("organization = {Sky Office}, title = {T}", "Sky Office", "n.d."),
        ("title = {Only a {Title}}", "Only a Title", "n.d."),
        ("", "key", "n.d."),
    ],
)
def test_how_a_work_is_cited(fields, authors, year):
    assert one(fields)[:2] == (authors, year)


def test_repeated_authors_and_years_get_letters_in_the_order_of_the_list():
    works = read(r"""
        @book{z, author = {Owen, Al}, year = 2001, title = {Zebras}}
        @book{last, author = {Pye, Al}, year = 1900}
        @book{a, author = {Owen, Al}, year = 2001, title = {Ants}}
        @book{first, author = {\"Oberg, Al}, year = 2020}
        @book{early, author = {Owen, Al}, year = 1999}""")
    listed = sorted(works, key=lambda key: works[key].order)
    assert listed == ["first", "early", "a", "z", "last"]
    assert [works[key].year for key in listed] == ["2020", "1999", "2001a", "2001b", "1900"]
    assert "(2001b)" in works["z"].html


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (r"url = {https://a.test/~x%20y\_z?a=1\&b=2}", ["https://a.test/~x%20y_z?a=1&b=2"]),
        (r"url = {https://a.test/{~}x{\%}20y}", ["https://a.test/~x%20y"]),
        (r"howpublished = {\url{http://a.test/x}}", ["http://a.test/x"]),
        (
            "doi = {https://doi.org/10.1/x}, url = {http://dx.doi.org/10.1/x}",
            ["https://doi.org/10.1/x"],
        ),
        ("journal = {arXiv preprint arXiv:2101.00001}", ["https://arxiv.org/abs/2101.00001"]),
        ("eprint = {cs/0101001}, archivePrefix = {arXiv}", ["https://arxiv.org/abs/cs/0101001"]),
        ("url = {javascript:alert(1)}", []),
        ('url = {https://a.test/"onclick="x}', ['https://a.test/"onclick="x']),
    ],
)
def test_links(fields, expected):
    assert links(one(fields)) == expected


def test_text_stays_text():
    work = one("author = {<i>}, title = {<script>x</script> for $5}, journal = {<b>}")
    assert "<script>x</script> for $5" in work.text
    page = BeautifulSoup(work.html, "html.parser")
    assert (page.text, [tag.name for tag in page()]) == (work.text, ["cite"])


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("@book{a, title = {Again}}", "also the key on line 1"),
        ("@book{b,\n title = {x}\n year = 1}", "on line 5"),
        ("@book{b, title = {x,\n year = 1}\n@book{c, title = {y}}", "each { closed"),
        ("@book{b, author = {A Lee, B Wu, C Ek, D Fo}}", 'Put "and" between names'),
        ("@book{b, crossref = {aa}}", 'Did you mean "a"?'),
    ],
)
def test_faults_give_the_line(entry, said):
    with pytest.raises(CourseError) as raised:
        read(f"@book{{a, title = {{A}}}}\n% A comment\n{entry}")
    assert str(raised.value).startswith("refs.bib:3: ")
    assert said in str(raised.value)


def test_a_damaged_file_is_read_or_is_a_fault():
    chance = random.Random(0)
    scraps = [*'{}"@,=#%$\\~\n', " and ", r"\frac", r"\href", r"\begin", r"\sqrt[", r"\'", "{}"]
    outcomes = set()
    for _ in range(500):
        text = EXPORTED
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(scraps) + text[at + chance.randrange(4) :]
        try:
            outcomes.add(all(work.authors and work.year for work in read(text).values()))
        except CourseError as error:
            outcomes.add("fault" if all(fault.line for fault in error.faults) else "no line")
    assert outcomes == {True, "fault"}
