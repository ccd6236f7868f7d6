"""Other tools' courses and documents, rewritten as lessons. Nothing here runs their code.

A *dialect* is a package that is named in `dialects.DIALECTS`, and has two functions:

    def contents(folder: Path, summary: Summary) -> Contents | None: ...
    def read(source: Source) -> Document | None: ...

`contents` reads the tool's table of contents, and `read` one file. Each returns None for what is
not its own, and raises CourseError for what it can't read. The dialect that read the table of
contents is asked first about each file, and finds its own settings in `source.contents.settings`.

A dialect only translates. It keeps addresses, labels, LaTeX and code as they were typed, escapes
nothing, copies nothing, and calls `source.note(place, …)` for whatever it leaves out. It uses:

    source.py      Source: the file, its text, and safe reading of the files that it includes
    contents.py    Contents and Entry: order, nesting, parts, pages, bibliography and macros
    document.py    Document and Node, with a function that makes each kind of node
    commonmark.py  A markdown-it parser to add rules to, and Converter, from its tokens to nodes
    line_finder.py Line numbers, for a parser that keeps none
    unlisted.py    Pages outside the navigation that others link to
    unread_marks.py  Reports mistyped blocks, and refuses those that would show an answer
    summary.py     Place, and Summary: what was dropped or changed

The rest is the same for all dialects. `course.py` takes each document through it in this order:

    layout.py      Chooses each page's folder
    answers.py     Hides what looks like an answer
    cells.py       Drops or keeps magics (`python_code.py`), brings data (`data_paths.py`),
                   and hides code that needs an answer, or serves only one (`hidden_setup.py`)
    pictures.py    Copies pictures (`copies.py`, `remote_pictures.py`)
    formulas.py    Shows as code a formula that can't be typeset
    links.py       Resolves links, references and citations between all the pages (`targets.py`)
    typed_html.py  Takes scripts out of HTML, and mends its addresses
    writer.py      Writes our syntax, with text escaped (`escaping.py`)
    settings.py    Adds to course.toml what it lacks
"""
