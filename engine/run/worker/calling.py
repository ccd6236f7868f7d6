"""How a simulator is called, in a worker and in a notebook alike."""

import inspect
from pathlib import Path
from typing import Any

from engine.run.worker.errors import AuthorError


def simulate(simulator: Any, path: Path) -> None:
    """A simulator writes the path that it is given, or takes none and returns the content."""
    parameters = inspect.signature(simulator).parameters.values()
    wants_path = any(parameter.default is parameter.empty for parameter in parameters)
    content = simulator(path) if wants_path else simulator()
    if path.exists():
        return
    if hasattr(content, "to_csv"):
        content = content.to_csv(index=False)
    if not isinstance(content, str | bytes):
        raise AuthorError(
            "the simulator made no file. Give it a parameter for the path and write to that, "
            "or return text, bytes or a DataFrame."
        )
    path.write_bytes(content.encode() if isinstance(content, str) else content)
