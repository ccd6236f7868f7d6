"""Run as a script: a diagram's source and settings in, its SVG or Mermaid's error out, as JSON.

It has a process to itself, which can be stopped, and keeps mermaidx's threads out of the build.
"""

import json
import os
import sys
from typing import Any

from mermaidx.engines.quickjs_engine import Engine, MermaidRenderError

# Mermaid makes up commit names, and fills in a date's missing parts from today's.
_NO_CHANCE_OR_CLOCK = """{
  let state = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const now = new Date(2000, 0, 1).getTime();
  Date.now = () => now;
  Date = new Proxy(Date, { construct: (Real, at) => new Real(...(at.length ? at : [now])) });
}"""


class _Repeatable(Engine):  # type: ignore[misc]
    def _build_context(self) -> Any:
        context = super()._build_context()
        context.eval(_NO_CHANCE_OR_CLOCK)
        return context


def main() -> None:
    source, config = json.load(sys.stdin)
    engine = _Repeatable()
    engine.start()
    try:
        reply = {"svg": engine.render_svg(source, "base", config, None)}
    except MermaidRenderError as error:
        reply = {"error": str(error)}
    print(json.dumps(reply), flush=True)
    os._exit(0)  # An orderly exit would wait while the engine gets ready for another diagram.


if __name__ == "__main__":
    main()
