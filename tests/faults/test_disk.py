"""A disk that refuses writes, and a cache that it has damaged."""

import os
import random
import resource
import shutil
import subprocess
import sys

import pytest

from tests.faults.versions import write_version
from tests.support import ROOT, require, snapshot


def build_without_privilege(project):
    """Root ignores permissions, unless it gives that power up."""
    prefix = []
    if os.geteuid() == 0:
        require(shutil.which("setpriv"), "as root, a read-only folder needs setpriv")
        prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
    command = [*prefix, sys.executable, ROOT / "build.py", "--course", project.course]
    return subprocess.run(command, cwd=project.folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    "folder",
    ["site", "site/two", "site/extra0", "course/.lessonproof", "course/.lessonproof/pages"],
)
def test_a_read_only_folder_is_a_fault_and_changes_nothing(edited, sites, folder):
    (edited.folder / folder).chmod(0o555)
    build = build_without_privilege(edited)
    (edited.folder / folder).chmod(0o755)
    assert (build.returncode, "Traceback" in build.stderr) == (1, False), build.stderr
    assert build.stderr.startswith(folder)
    assert "permissions" in build.stderr
    assert snapshot(edited.site) == sites[0]
    edited.build()
    assert snapshot(edited.site) == sites[1]


@pytest.mark.parametrize("room", [0, 20, 300, 2_000])
def test_writes_that_are_cut_short_lose_nothing(edited, sites, room):
    build = edited.start(
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    _, said = build.communicate()
    assert (build.returncode, "Traceback" in said) == (1, False), said
    assert "free space" in said or "disk is not full" in said
    assert snapshot(edited.site) == sites[0]
    edited.build()
    assert snapshot(edited.site) == sites[1]


def test_a_result_that_the_disk_has_no_room_for_blames_the_disk(project):
    project.lesson(
        "{{ size }}",
        """
        @fixture
        def large():
            return bytes(2_000_000)

        @experiment
        def size(large):
            return len(large)
        """,
    )
    room = (1_000_000, 1_000_000)
    build = project.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, room))
    assert "free space" in build.communicate()[1]
    assert project.build().ran == ["large", "size"]


def flip_a_bit(content):
    if not content:
        return b"?"
    garbled = bytearray(content)
    garbled[random.Random(len(content)).randrange(len(content))] ^= 1
    return bytes(garbled)


DAMAGE = {
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: os.truncate(path, path.stat().st_size // 2),
    "zeroed": lambda path: path.write_bytes(bytes(path.stat().st_size)),
    "one bit": lambda path: path.write_bytes(flip_a_bit(path.read_bytes())),
    "removed": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*", "*.value", "*.plain", "*.entry"])
def test_a_damaged_cache_is_computed_again(project, sites, damage, pattern):
    write_version(project, 0).build()
    cache = project.course / ".lessonproof"
    files = [path for path in cache.rglob(pattern) if path.is_file()]
    assert files
    for path in files:
        DAMAGE[damage](path)
    # So that the page needs `total` again, and a new experiment needs `rows`.
    project.edit("01-one/lesson.md", "The total", "The sum")
    code = "from engine import experiment\n@experiment\ndef count(rows):\n    return -len(rows)\n"
    project.write({"01-one/more.py": code, "01-one/expected.toml": "count = -3\ntotal = 3\n"})
    assert {"rows", "total"} & set(project.build().ran)
    assert project.values() == {"total": "3"}
    for name in ("more.py", "expected.toml"):
        (project.course / "01-one" / name).unlink()
    write_version(project, 0).build()
    assert snapshot(project.site) == sites[0]
