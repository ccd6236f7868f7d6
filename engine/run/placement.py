"""Which hosts to keep, and which of them gets a job."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from engine.run.host import Host, Inbox
from engine.run.preload import noticeable, without_noticeable

_MOST_FORKING = 6
_SPARES = 2


class Need(NamedTuple):
    """What a node wants of its host."""

    libraries: frozenset[str]
    noticeable: frozenset[str]
    chart: bool


class Placement:
    def __init__(self, inbox: Inbox) -> None:
        self._inbox = inbox
        self._hosts: list[Host] = []
        self._slots = 1
        self.stays_warm = False

    @property
    def hosts(self) -> list[Host]:
        """The one that has gone unused for longest comes first."""
        self._hosts = [host for host in self._hosts if not host.closed]
        return self._hosts

    def expect(self, needs: list[Need], slots: int) -> None:
        raise NotImplementedError

    def prepare(self, later: list[Need]) -> None:
        """Start hosts for jobs still to come."""

    def place(self, waiting: list[Need]) -> list[Host | None]:
        """For each, a host that is ready for it. If there is none, one is on its way."""
        raise NotImplementedError

    def learn(self, need: Need, libraries: Iterable[str]) -> None:
        """A job with this need imported these late."""
        raise NotImplementedError

    def _new_host(self) -> Host:
        self._hosts.append(Host(self._inbox))
        return self._hosts[-1]

    def _used(self, host: Host) -> Host:
        self._hosts.remove(host)
        self._hosts.append(host)
        return host

    def _trim(self, most: int, keep: Iterable[Host]) -> None:
        unused = [host for host in self.hosts if not host.busy and host not in keep]
        for host in unused[: max(0, len(self.hosts) - most)]:
            host.close()


_Group = tuple[frozenset[str], bool]


class Forking(Placement):
    """A host for each set of noticeable libraries that is worth one.

    Charts get their own, so that both load their libraries at once.
    """

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(inbox)
        self._of_group: dict[_Group, Host] = {}
        self._learned: dict[_Group, set[str]] = defaultdict(set)
        self._groups: set[_Group] = set()
        self._expected: list[Need] = []

    def expect(self, needs: list[Need], slots: int) -> None:
        self._slots = slots
        counts = Counter(map(self._group, needs))
        worth = [g for g, count in counts.most_common() if g[0] and (count > 1 or self.stays_warm)]
        self._groups = set(worth[: _MOST_FORKING - 2])
        self._expected = needs
        first = self._fitted(needs[0])[0] if needs else None
        self._load([need for need in needs if self._fitted(need)[0] == first])

    def prepare(self, later: list[Need]) -> None:
        if self._expected:
            self._trim(_MOST_FORKING, keep=self._load(self._expected))
            self._expected = []

    def place(self, waiting: list[Need]) -> list[Host | None]:
        hosts = [self._used(self._load([need])[0]) for need in waiting]
        return [None if host.loading else host for host in hosts]

    def learn(self, need: Need, libraries: Iterable[str]) -> None:
        self._learned[self._fitted(need)[0]].update(libraries)

    def _group(self, need: Need) -> _Group:
        return need.noticeable, need.chart and self._slots > 1

    def _fitted(self, need: Need) -> tuple[_Group, Iterable[str]]:
        own, chart = group = self._group(need)
        host = self._of_group.get(group)
        if not own or group in self._groups or (host and not host.closed):
            return group, need.libraries
        return (frozenset(), chart), without_noticeable(need.libraries)

    def _load(self, needs: list[Need]) -> list[Host]:
        wanted: dict[_Group, set[str]] = defaultdict(set)
        for group, libraries in map(self._fitted, needs):
            wanted[group].update(libraries)
        for group, names in wanted.items():
            if group not in self._of_group or self._of_group[group].closed:
                self._of_group[group] = self._new_host()
            self._of_group[group].load(names | self._learned[group])
        return [self._of_group[group] for group in wanted]


class Reusing(Placement):
    """A host for each job that runs at once, and while they stay warm, some spares."""

    def __init__(self, inbox: Inbox) -> None:
        super().__init__(inbox)
        self._wanted: dict[frozenset[str], set[str]] = defaultdict(set)
        self._usual: frozenset[str] = frozenset()
        self._claimed: list[Host] = []

    def expect(self, needs: list[Need], slots: int) -> None:
        self._slots, self._claimed = slots, []
        for need in needs:
            self._wanted[need.noticeable] |= need.libraries
        if needs:
            self._usual = Counter(need.noticeable for need in needs).most_common(1)[0][0]
        self._provide([need.noticeable for need in needs[:slots]], slots)

    def prepare(self, later: list[Need]) -> None:
        kinds = [need.noticeable for need in later[: self._slots]]
        if self.stays_warm and self._wanted and not (later or self._claimed):
            # A job that is cancelled, fails or has fences takes its host with it.
            busy = any(host.busy for host in self.hosts)
            plain = frozenset() if frozenset() in self._wanted else self._usual
            kinds = [self._usual] if busy else [plain, *[self._usual] * _SPARES]
            self._provide(kinds, self._slots + _SPARES + 1)
        else:
            self._provide(kinds, self._slots)

    def place(self, waiting: list[Need]) -> list[Host | None]:
        self._claimed = []
        for need in waiting:
            host = self._best(need.noticeable, self._claimed) or self._start(need.noticeable)
            if not host.loading:
                host.load(need.libraries)
            self._claimed.append(self._used(host))
        self._trim(self._slots + _SPARES + 1, keep=self._claimed)
        placed = [None if host.loading else host for host in self._claimed]
        self._claimed = [host for host in self._claimed if host.loading]
        return placed

    def learn(self, need: Need, libraries: Iterable[str]) -> None:
        self._wanted[need.noticeable].update(libraries)

    def _provide(self, kinds: list[frozenset[str]], most: int) -> None:
        taken = list(self._claimed)
        for kind in kinds:
            if host := self._best(kind, taken):
                if self.stays_warm and not host.loading:
                    host.load(self._wanted[kind])
            elif len(self.hosts) < most:
                host = self._start(kind)
            if host:
                taken.append(host)

    def _best(self, kind: frozenset[str], taken: list[Host]) -> Host | None:
        free = [host for host in self.hosts if not host.busy and host not in taken]
        fit = [host for host in free if noticeable(host.libraries) <= kind]
        return min(
            fit, key=lambda host: (len(kind - host.libraries), bool(host.loading)), default=None
        )

    def _start(self, kind: frozenset[str]) -> Host:
        host = self._new_host()
        host.load(kind | self._wanted[kind])
        return host
