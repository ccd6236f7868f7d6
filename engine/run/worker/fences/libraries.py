"""Have libraries behave as they do in Jupyter. None is imported until a fence imports it."""

import sys
import warnings
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from engine.run.plain import VEGA
from engine.run.worker.after_import import when_imported

DRAWING = "application/x-lessonproof-drawing"


def adapt_libraries(shell: InteractiveShell) -> None:
    when_imported("matplotlib", _style_charts)
    when_imported("matplotlib.pyplot", lambda _: shell.enable_matplotlib())
    # Outside Jupyter, pandas fits its tables to the terminal.
    when_imported("pandas", lambda pandas: pandas.set_option("display.max_columns", 20))
    when_imported("plotly.io._renderers", _keep_plotly_on_the_page)
    when_imported("PIL.ImageShow", lambda viewers: viewers.register(viewers.IPythonViewer, 0))
    # The figure is shown all the same, when the fence ends.
    warnings.filterwarnings("ignore", "FigureCanvas.* is non-interactive")


def own_forms(value: Any) -> dict[str, Any]:
    """For values that Jupyter draws in a way that a page can't use."""
    if _is_a(value, "matplotlib.figure", "Figure"):
        from engine.run.worker.fences.figures import drawing_of

        drawing = drawing_of(value)
        return {"text/plain": repr(value)} | ({DRAWING: drawing} if drawing else {})
    if _is_a(value, "matplotlib.animation", "Animation"):
        player = value.to_jshtml()
        close_if_figure(value._fig)
        return {"text/html": player}
    if _is_a(value, "altair", "TopLevelMixin"):
        return {VEGA: value.to_dict()}
    return {}


def is_plot_handle(value: Any, depth: int = 0) -> bool:
    """What `plt.plot` or `plt.hist` returns is noise beside the figure that is about to show."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not (pyplot and pyplot.get_fignums()) or depth > 2:
        return False
    if _is_a(value, "matplotlib.figure", "Figure"):
        return depth > 0
    if _is_a(value, "numpy", "ndarray") and value.dtype == object:
        value = list(value.flat)
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return any(is_plot_handle(item, depth + 1) for item in items)
    return (
        _is_a(value, "matplotlib.artist", "Artist")
        or _is_a(value, "matplotlib.colorbar", "Colorbar")
        or _is_a(value, "seaborn.axisgrid", "_BaseGrid")
        or (type(value).__module__.startswith("sklearn.") and hasattr(value, "figure_"))
    )


def close_if_figure(value: object) -> None:
    """So that the end of the fence does not show it a second time."""
    if _is_a(value, "matplotlib.figure", "Figure") and "matplotlib.pyplot" in sys.modules:
        sys.modules["matplotlib.pyplot"].close(value)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def show_open_figures() -> None:
    """Those of a fence that chose a back end of its own, as with `matplotlib.use("agg")`."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot and pyplot.get_fignums() and "inline" not in pyplot.get_backend():
        display(*map(pyplot.figure, pyplot.get_fignums()))
        pyplot.close("all")


def _is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _style_charts(_: object) -> None:
    from engine.run.worker.fences.figures import use_fence_style

    use_fence_style()


def _keep_plotly_on_the_page(module: Any) -> None:
    """Its other renderers open a browser, or load a script from another host."""
    renderers = module.renderers
    for name in list(renderers):
        renderers[name] = renderers["plotly_mimetype"]
    renderers.default = "plotly_mimetype"
