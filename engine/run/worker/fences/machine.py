"""Take what tells of the author's machine out of output: its paths and its memory addresses."""

import os
import re
import sys

from engine.run.worker.job import Job

_ADDRESS = re.compile(r" at 0x(?:[0-9a-fA-F]{9,16}\b|[0-9a-f]{6,8}(?=>|&gt;))")


class Anonymiser:
    def __init__(self, job: Job) -> None:
        given = [each.paths[0] for each in job.arguments.values() if not each.pickled]
        names = {
            os.path.expanduser("~"): "~",
            **dict.fromkeys((sys.prefix, sys.base_prefix), "…/python"),
            **{folder: f"…/{os.path.basename(folder[:-1])}" for folder in job.library_folders},
            **{os.path.dirname(path): "…/data" for path in given},
            os.path.dirname(job.search_path[-1]): "…",
            job.search_path[-1]: "…/course",
        }
        self._names = {
            spelling: name
            for folder, name in names.items()
            for path in (os.path.normpath(folder), os.path.realpath(folder))
            if path not in (os.path.dirname(path), "/tmp")
            for spelling in (path, repr(path)[1:-1], path.replace("\\", "/"))
        }
        longest_first = sorted(self._names, key=len, reverse=True)
        self._paths = re.compile(
            rf"(?:(?<![\w.+/-])|(?<=file://)|(?<=\dm))"
            rf"(?:{'|'.join(map(re.escape, longest_first))})(?![\w-])"
        )

    def __call__(self, text: str) -> str:
        return self._paths.sub(lambda path: self._names[path[0]], _ADDRESS.sub("", text))
