"""The scripts that draw interactive charts, taken from the installed libraries."""

import importlib.util
from pathlib import Path

PLOTLY_SCRIPT, VEGA_SCRIPT = "libraries/plotly.js", "libraries/vega.js"


def _plotly() -> bytes:
    spec = importlib.util.find_spec("plotly")
    assert spec
    return (Path(str(spec.origin)).parent / "package_data" / "plotly.min.js").read_bytes()


def _vega() -> bytes:
    import vl_convert

    return str(vl_convert.javascript_bundle()).encode()


LIBRARY_SCRIPTS = {PLOTLY_SCRIPT: _plotly, VEGA_SCRIPT: _vega}
