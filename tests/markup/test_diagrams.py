import datetime
import pickle
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from bs4 import BeautifulSoup

from engine.render.figures.diagrams import DiagramError, diagram_svg, inline_diagram
from tests.support import ROOT, require


@pytest.fixture
def draw():
    require(find_spec("mermaidx"), "needs mermaidx: install the diagrams extra")
    return diagram_svg


def shown(diagram, prefix="d1"):
    return BeautifulSoup(inline_diagram(diagram, prefix), "html.parser").svg


@pytest.mark.parametrize(
    "source",
    [
        "flowchart LR\n Rain --> Snow",
        "sequenceDiagram\n Rain->>Snow: cools",
        "classDiagram\n Rain <|-- Snow",
        "stateDiagram-v2\n Rain --> Snow",
        "erDiagram\n Rain ||--o{ Snow : becomes",
        "gantt\n Rain :a, 2020-01-01, 3d\n Snow :after a, 2d",
        'pie\n "Rain": 3\n "Snow": 1',
    ],
    ids=lambda source: source.split()[0],
)
def test_each_kind_is_a_labelled_picture_with_ids_of_its_own(draw, source):
    svg = shown(pickle.loads(pickle.dumps(draw(source))))
    assert svg["role"] == "img"
    for word in ("Rain", "Snow"):
        assert word in svg["aria-label"]
        assert word in [text.text.strip() for text in svg("text")]
    ids = [tag["id"] for tag in svg(id=True)]
    assert sorted(ids) == sorted(set(re.findall(r"url\(#(d1-\d+)\)", str(svg))))
    assert not svg.select("style, foreignobject, [class]")


def test_the_author_s_description_is_the_label(draw):
    svg = shown(draw('flowchart LR\n accTitle: Steps\n accDescr: From "a" to b\n a --> b'))
    assert svg["aria-label"] == 'Steps: From "a" to b'


@pytest.mark.parametrize("source", ["gitGraph\n commit", "gantt\n dateFormat HH:mm\n A :10:00, 1h"])
def test_neither_chance_nor_the_clock_changes_a_diagram(draw, source):
    diagram = draw(source)
    assert diagram == draw(source)
    assert datetime.date.today().isoformat() not in diagram.content


def test_labels_and_styles_stay_inside(draw):
    css = "rect{fill:url(https://a.test/x);position:fixed} body{display:none}"
    svg = shown(
        draw(
            f'---\nconfig:\n  htmlLabels: true\n  themeCSS: "{css}"\n---\nflowchart LR\n'
            ' A["x < y & <img src=x onerror=f()>"] --> B\n style B fill:#ff99ff'
        )
    )
    assert "x < y &" in svg.text
    assert {tag.name for tag in svg()} <= {"g", "defs", "marker", "path", "rect", "text", "tspan"}
    assert "fill:#ff99ff" in str(svg)
    assert not re.search("a.test|fixed|display:none", str(svg))


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        (
            "---\ntitle: T\n---\nflowchart LR\n\n%% Note\n A-->B{x}\n\n A --> [\n B-->C",
            9,
            "A --> [",
        ),
        ('pie\n\n "a": 1\n b c', 4, "b c"),
        ("\nflowchat LR", 2, "flowchart LR"),
        ("flowchart LR", 1, "shows nothing"),
        ('flowchart LR\n A\n click A "https://a.test"', 1, "a link"),
        ('flowchart LR\n A["$$x^2$$"]', 1, "a formula"),
        ("flowchart LR\n" + "A-->B\n" * 100, 1, "80 arrows"),
        ("classDiagram\n" + "A-->B\n" * 200, 1, "150 lines"),
        ("pie\n" + " " * 5000, 1, "5,000 characters"),
    ],
    ids=range(9),
)
def test_faults_give_the_line(draw, source, line, said):
    with pytest.raises(DiagramError, match=re.escape(said)) as raised:
        draw(source)
    assert raised.value.line_in_source == line


def test_without_the_extra_the_fault_says_what_to_install():
    program = (
        "import sys; sys.modules['mermaidx'] = None\n"
        "from engine.render.figures.diagrams import diagram_svg; diagram_svg('pie')"
    )
    run = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert "[diagrams]" in run.stderr.splitlines()[-1]
