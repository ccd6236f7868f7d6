"""MkDocs sites, imported and then built."""

import random

from tests.importing import PICTURE, import_extra, imported, published  # noqa: F401

CONFIG = """
site_name: !ENV [SITE_NAME, Bread]
markdown_extensions:
  - pymdownx.arithmatex
  - pymdownx.caret
  - pymdownx.keys
  - pymdownx.mark
  - pymdownx.tilde
  - pymdownx.emoji:
      emoji_index: !!python/name:material.extensions.emoji.twemoji
"""


def page(project, text, config=CONFIG, files=()):
    site = {"mkdocs.yml": config, "docs/index.md": "# Welcome", "docs/one.md": text}
    return imported(project, site | dict(files))


def lessons(project):
    found = project.course.rglob("lesson.md")
    return sorted(path.parent.relative_to(project.course).as_posix() for path in found)


def test_nav_gives_order_sections_and_titles_and_links_follow(project):
    files = {
        "mkdocs.yml": """
            site_name: Bread
            docs_dir: pages
            exclude_docs: private/
            draft_docs: "*_soon.md"
            nav:
              - index.md
              - Dough:
                  - dough/index.md
                  - Mixing it: dough/mix.md
                  - dough/rye_soon.md
              - bake.md
              - private/marks.md
              - Shop: https://example.org
            """,
        "pages/index.md": "# Welcome\n\nSee the [tools](tools.md).",
        "pages/dough/index.md": "# All about dough",
        "pages/dough/mix.md": """
            # Mix

            [Heat](../bake.md#heat-steam_1), [oven](../../bake/#oven), <img src="../../loaf.svg">
            """,
        "pages/dough/rye_soon.md": "# Rye\n\nUNFINISHED",
        "pages/bake.md": "# Bake\n\n## Heat & steam\n\n## Heat & steam\n\n## Stove {#oven}",
        "pages/tools.md": "# Tools",
        "pages/exam.md": "# Exam\n\nUNLISTED",
        "pages/private/marks.md": "EXCLUDED",
        "pages/loaf.svg": PICTURE,
    }
    summary = imported(project, files)

    assert lessons(project) == ["01-dough", "01-dough/01-mix", "01-dough/02-rye_soon", "02-bake"]
    assert "Mixing it" in project.page("").text
    mix, bake = project.page("dough/mix").main, project.page("bake").main
    anchors = [link["href"].partition("#")[2] for link in mix.select("p a")]
    assert [bake.find(id=anchor) for anchor in anchors] == bake.select("h2")[1:3]
    assert mix.img
    assert project.page("tools")
    assert "exam.md" in summary
    assert not any(word in published(project) for word in ("UNFINISHED", "UNLISTED", "EXCLUDED"))


def test_without_nav_the_folders_give_the_order(project):
    names = ("README.md", "z.md", "first_loaf/b.md", "first_loaf/a.md")
    imported(project, {"mkdocs.yml": CONFIG} | {f"docs/{name}": "Text." for name in names})

    assert [name for name in lessons(project) if name != "02-first-loaf"] == [
        "01-z",
        "02-first-loaf/01-a",
        "02-first-loaf/02-b",
    ]
    assert "Bread" in project.page("").title.text


def test_a_page_may_have_the_name_of_its_section(project):
    config = "nav: [index.md, {Rye: [rye.md, one.md]}]"
    text = "# One\n\n[Back](rye.md)\n\n<!-- no term -->\n\n:   !!! note\n\n        Sour."
    page(project, text, config, {"docs/rye.md": "# Rye flour"})

    main = project.page("rye/one").main
    assert main.find("a", string="Back")["href"] == "../rye/index.html"
    assert "Sour." in main.select_one(".note").text


def test_settings_run_nothing(project):
    mark = project.folder / "ran"
    config = f"""
        site_name: !!python/object/apply:os.mkdir ["{mark}"]
        hooks: [hook.py]
        markdown_extensions: [hook]
        plugins: [macros]
        """
    summary = page(project, "# One", config, {"hook.py": f"open({str(mark)!r}, 'w')"})

    assert not mark.exists()
    assert "macros is not run" in summary


def test_answers_are_hidden_at_any_depth(project):
    text = """
        # One

        1. Knead it.

            === "By hand"

                ??? success "Solution"

                    SECRET[^why]

                    ```python title="knead.py"
                    --8<-- "code/knead.py"
                    ```

            === "Solution"

                SECRET

        2. Bake it.

            ??? success

                SECRET

            ???+ note "Show the answer"
                SECRET

        !!! solution
            SECRET

        /// details | Answer
        SECRET
        ///

        <details markdown><summary>Solution</summary>SECRET</details>

        <div class="solution" markdown>
        SECRET
        </div>

        !!! success "Well done"
            OPEN

        ??? tip "A hint"
            OPEN

        [^why]: SECRET
        """
    page(project, text, files={"code/knead.py": "print('SECRET')"})

    assert "SECRET" not in published(project)
    assert project.page().main.text.count("OPEN") == 2
    assert len(project.page().main.select_one("ol:has(.tabs)").find_all("li", recursive=False)) == 2
    project.build("--edition", "instructor", "--out", "key")
    assert project.page(site="key").main.text.count("SECRET") == 10


def test_snippets_come_only_from_the_project(project):
    (project.folder / "outside.txt").write_text("PRIVATE")
    text = """
        # One

        ```python
        --8<-- "code.py:2:2"
        --8<-- "code.py:rise"
        ```

        --8<--
        words.md
        .github/workflows/test.yml
        --8<--

        --8<-- "../outside.txt"
        --8<-- ".env"
        --8<-- "https://example.org/a.md"
        """
    files = {
        "code.py": "first\nsecond\n# --8<-- [start:rise]\nthird\n# --8<-- [end:rise]\nfourth\n",
        "words.md": "Shared *words*.\n",
        ".github/workflows/test.yml": "on: push",
        ".env": "PRIVATE",
    }
    summary = page(project, text, files=files)

    main = project.page().main
    assert main.pre.text.split() == ["second", "third"]
    assert main.find("em", string="words")
    assert "on: push" in main.text
    assert "PRIVATE" not in published(project)
    assert all(f"one.md:{line}: dropped a snippet" in summary for line in (13, 14, 15))


def test_the_extensions_of_material(project):
    text = r"""
        # One

        Press ++ctrl+c++ for ==this== H~2~O, x^2^, ~~not~~ $a_1 * b_1$ :bread:
        :material-oven:{ .big }
        on ${{ matrix.os }} in <your oven> with {% raw %}, `#!python rise()` and an ABV. (1)
        { .annotate }

        1. An *aside*.

        *[ABV]: Alcohol by volume

        $$
        r = 2
        $$

        - [x] Flour
            - Rye

        <div class="grid cards" markdown>

        - [Card](index.md){ .md-button }

        </div>

        <figure markdown>
        ![A loaf](loaf.svg){ width="300" }
        <figcaption>Fresh <a href="https://example.org">bread</a></figcaption>
        </figure>

        | Rye | Wheat |
        |-----|------:|
        | :material-check: | `a|b` |

        ```python exec="1"
        print("**" + "Baked" + "**")
        ```
        """
    page(project, text, files={"docs/loaf.svg": PICTURE})

    main = project.page().main
    words = " ".join(main.text.split())
    assert "🍞 on ${{ matrix.os }} in <your oven> with {% raw %}, rise() and" in words
    assert [tag.text for tag in main.select("p kbd, p mark, p sub, p del")] == [
        *("Ctrl", "C", "this", "2", "not")
    ]
    assert main.abbr["title"] == "Alcohol by volume"
    assert len(main.select("math")) == 2
    assert "(1)" not in words
    assert main.find("em", string="aside")
    assert main.select_one("li:has(input[checked]) li").text.strip() == "Rye"
    assert main.select_one("img[alt='A loaf']")
    assert main.find("a", string="bread")
    assert [cell.text for cell in main.select("tbody td, tbody th")] == ["✓", "a|b"]
    assert main.find("strong", string="Baked")
    assert not any(raw in words for raw in ("{ .", "material", "print(", "markdown"))


def test_an_extension_that_is_off_leaves_its_characters_alone(project):
    page(project, "# One\n\nFrom $a to b$, 2^3^ ==so== :bread:", "site_name: Bread")

    assert "From $a to b$, 2^3^ ==so== :bread:" in project.page().main.text


def test_a_mistyped_solution_is_refused(project):
    path = project.folder / "one.md"
    path.write_text('# One\n\n1. Knead.\n\n  ??? success "Solution"\n      SECRET\n')

    assert "one.md:5: this ??? opens no block" in project.fail("import", path)
    assert not lessons(project)


def test_a_single_page_is_known_by_its_syntax(project):
    imported(project, {"one.md": '# One\n\n??? success "Solution"\n    SECRET\n'}, "one.md")

    assert "SECRET" not in published(project)


def test_notes_name_the_right_line_whatever_comes_before(project):
    pieces = [
        "Some *words* and $x^2$,\nover two lines.",
        "- one\n- two\n\n    more",
        "| a | b |\n|---|---|\n| c | d |",
        "!!! note\n    Some words.",
        '=== "Some"\n    Words.\n\n=== "More"\n    Some words.',
        "```python\nwords = 1\n```",
        "<!-- some words -->",
        "[Some words](https://example.org/words)",
        "??? success\n    Some words.",
    ]
    text = "\n\n".join(["# One", *random.Random(4).choices(pieces, k=120)])
    summary = page(project, text)

    lines = [n for n, line in enumerate(text.split("\n"), 1) if "success" in line]
    assert lines
    assert all(f"one.md:{line}: made this a solution" in summary for line in lines)


def test_cards_follow_one_another_without_bullets(project):
    cards = "- Rye\n\n    - Dark\n\n- Spelt\n"
    page(project, f'# Flours\n\n<div class="grid cards" markdown>\n\n{cards}\n</div>\n')

    main = project.page().main
    assert [item.text.strip() for item in main.select("article li")] == ["Dark"]
    assert main.select_one("article hr").find_next("p").text == "Spelt"
