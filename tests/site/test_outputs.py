"""What fences show, in Chromium."""

import importlib.util

from tests.support import require

LESSON = """
    # Outputs

    ```python run
    import altair, pandas, plotly.express
    cups = pandas.DataFrame({"day": ["Mon", "Tue"], "cups": [3, 5]})
    altair.Chart(cups).mark_bar().encode(x="day", y="cups")
    ```

    ::: tabs
    ::: tab Table
    ```python run
    pandas.DataFrame([range(1000, 1015)]).style.highlight_max(axis=1)
    ```
    :::
    ::: tab Chart
    ```python run
    plotly.express.scatter(cups, x="day", y="cups").show()
    ```
    :::
    :::

    ```python run
    import matplotlib.pyplot as plt
    from matplotlib.animation import FuncAnimation
    figure, ax = plt.subplots(figsize=(2, 1))
    FuncAnimation(figure, lambda n: ax.set_title(n), frames=2)
    ```
"""


def test_outputs_work_from_disk_on_a_dark_phone(project, tab):
    for name in ("altair", "plotly", "vl_convert"):
        require(importlib.util.find_spec(name), f"needs {name}: install the test extra")
    project.lesson(LESSON).build()
    requests = []
    tab.route("http*://**", lambda route: (requests.append(route.request.url), route.abort()))
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")
    tab.goto((project.site / "one/index.html").as_uri())

    tab.wait_for_function("document.querySelectorAll('.mark-rect path').length == 2")
    ink = tab.locator(".output td").last.evaluate("cell => getComputedStyle(cell).color")
    assert max(map(int, ink.strip("rgb()").split(","))) < 80  # On the Styler's yellow.
    assert tab.evaluate("document.documentElement.scrollWidth") == 360

    tab.get_by_role("tab", name="Chart").click()
    tab.wait_for_function("document.querySelectorAll('.scatterlayer .point').length == 2")
    assert 250 < tab.locator(".main-svg").first.bounding_box()["width"] < 360

    player = tab.frame_locator(".output-frame")
    player.get_by_label("Last frame").click()
    assert player.get_by_role("slider").input_value() == "1"
    assert tab.locator(".output-frame").bounding_box()["height"] < 300
    assert requests == []
