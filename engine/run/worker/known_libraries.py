"""What is known of the usual libraries. Any other is treated with the most care."""

import sys

_INERT = {
    *sys.stdlib_module_names,
    *("engine", "numpy", "pandas", "scipy", "sklearn", "joblib", "threadpoolctl", "narwhals"),
    *("matplotlib", "mpl_toolkits", "contourpy", "cycler", "fontTools", "kiwisolver", "PIL"),
    *("IPython", "pyarrow", "xgboost", "cloudpickle", "dateutil", "packaging", "pyparsing"),
    *("pytz", "six", "typing_extensions", "tzdata", "clevercsv", "rdata", "python_calamine"),
}
_KNOWN_NATIVE = {*_INERT, "markupsafe", "sqlalchemy", "statsmodels", "yaml"}
_SWITCHES = ("sklearn.experimental.", "this.", "antigravity.")


def is_inert(module: str) -> bool:
    """Whether code that does not import it runs the same with it loaded."""
    return module.partition(".")[0] in _INERT and not f"{module}.".startswith(_SWITCHES)


def hides_state(module: str) -> bool:
    """Whether it is native code that may keep what a job did, where Python can't look."""
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    is_native = isinstance(file, str) and file.endswith((".so", ".pyd"))
    return is_native and module.partition(".")[0] not in _KNOWN_NATIVE
