"""`python run` fences."""

LESSON = """
    ```python run
    import matplotlib.pyplot as plt
    import pandas as pd
    prices = pd.read_csv("prices.csv")
    total = prices.price.sum() * factor
    print("<read>")
    prices
    ```

    First {{ total }}.

    ```python run hide-code
    total += 1
    plt.plot(prices.price)
    plt.xlabel("Item")
    plt.show()
    ```

    ```python run hide-output
    print("un" + "seen")
    ```

    Then {{ total }}.
"""
CODE = "@fixture\ndef factor():\n    return 2"


def test_fences_show_what_a_notebook_would(project):
    project.write({"01-one/prices.csv": "item,price\ntea,1.5\njam,2.25\n"})
    run = project.lesson(LESSON, CODE, expected="total = 8.5").build()
    page = project.page().main
    assert [sample.text for sample in page.select("samp")] == ["<read>"]
    assert [cell.text for cell in page.select("tbody td, tbody th")] == [
        *("0", "tea", "1.50"),
        *("1", "jam", "2.25"),
    ]
    assert len(page.select("svg[role=img]")) == 1
    assert "First 7.5." in page.text
    assert "Then 8.5." in page.text
    assert "total += 1" not in page.text
    assert "unseen" not in page.text
    assert "Warning" not in run.out

    project.edit("01-one/lesson.md", "First", "A new line.\n\nFirst {{ prices.item[0] }}")
    assert project.build().ran == []
    project.edit("01-one/prices.csv", "1.5", "2.5")
    assert "total is 10.5" in project.fail()


def test_a_fence_never_runs_unseen(project):
    fence = "```python run\ntotal = 1000\n```"
    assert project.lesson(f"<!--\n{fence}\n-->").build().ran == []
    said = project.lesson(f"{{% if false %}}\n{fence}\n{{% endif %}}").fail()
    assert "lesson.md:2: this fence is not on the page" in said


def test_a_traceback_points_into_the_lesson(project):
    text = "```python run\ndef f():\n    return 1 / 0\n```\n\nText.\n\n```python run\nf()\n```"
    said = project.lesson(text).fail()
    assert said.startswith("course/01-one/lesson.md:3: this fence raised ZeroDivisionError")
    assert "called from lesson.md:9" in said
    assert (
        "lesson.md:3: not valid Python" in project.lesson("\n.\n```python run\nx = (\n```").fail()
    )


def test_a_variable_that_is_no_plain_data_cannot_be_quoted(project):
    said = project.lesson("```python run\nthing = object()\n```\n\n{{ thing }}").fail()
    assert "lesson.md:5: thing (object) is" in said
