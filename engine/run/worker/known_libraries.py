"""What is known of the usual libraries. Any other is treated with the most care."""

import sys

_INERT = {
    *sys.stdlib_module_names,
    *("engine", "numpy", "pandas", "scipy", "sklearn", "joblib", "threadpoolctl", "narwhals"),
    *("matplotlib", "mpl_toolkits", "contourpy", "cycler", "fontTools", "kiwisolver", "PIL"),
    *("IPython", "pyarrow", "xgboost", "cloudpickle", "dateutil", "packaging", "pyparsing"),
    *("pytz", "six", "typing_extensions", "tzdata"),
}
_SWITCHES = ("sklearn.experimental.", "this.", "antigravity.")


def is_inert(module: str) -> bool:
    """Whether code that does not import it runs the same with it loaded."""
    return module.partition(".")[0] in _INERT and not f"{module}.".startswith(_SWITCHES)
