"""Find, download and verify the data sets of `course.toml`."""

import os
from pathlib import Path

from engine.course.addresses import is_open_address
from engine.course.config import Config, DataSet
from engine.faults import CourseError, Fault
from engine.run.progress import Progress
from engine.store.disk import ABSENT, Disk

DATA_VARIABLE = "LESSONPROOF_DATA"
_CONNECT_SECONDS, _READ_SECONDS = 4, 60


def shown_address(data_set: DataSet) -> str:
    """A workflow's log is often public."""
    return data_set.url if is_open_address(data_set.url) else "its url in course.toml"


def _connection_problem(error: BaseException) -> str:
    """Empty if nothing answered, or a firewall hung up: that is being offline."""
    import ssl

    from urllib3.exceptions import ReadTimeoutError

    causes = [error]
    while cause := causes[-1].__cause__ or causes[-1].__context__:
        causes.append(cause)
    for cause in causes:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return (
                f"the server's certificate is not trusted ({cause.verify_message}). Check url and "
                "this machine's clock. If your network signs its own certificates, set "
                "REQUESTS_CA_BUNDLE to their file. To go on without the data, use --offline."
            )
        if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError):
            return f"no secure connection could be agreed ({cause.reason}). Check url."
        if isinstance(cause, ReadTimeoutError):
            return f"the server sent nothing for {_READ_SECONDS} seconds. Try again."
    return ""


class DataSets:
    def __init__(self, disk: Disk, config: Config, progress: Progress, *, offline: bool) -> None:
        self.found: dict[str, Path | None] = {}
        """Each data set asked for so far. None stands for its practice data."""
        self.unreachable = False
        self._disk = disk
        self._config = config
        self._progress = progress
        self._offline = offline

    def locate(self, data_set: DataSet) -> Path | None:
        """The real file, or None where the practice data may stand in."""
        if data_set.name not in self.found:
            path = self.real_file(data_set)
            if path is None and not data_set.practice:
                raise self.missing(data_set, "and it has no practice data")
            if path is None and self._config.base_url and not self._offline:
                raise self.missing(
                    data_set, "and a course with a base_url uses practice data only with --offline"
                )
            self.found[data_set.name] = path
        return self.found[data_set.name]

    def real_file(self, data_set: DataSet) -> Path | None:
        if path := self._in_data_folder(data_set):
            return path
        import platformdirs

        self._disk.variable("XDG_CACHE_HOME")
        self._disk.variable("HOME")
        path = platformdirs.user_cache_path("lessonproof") / data_set.sha256 / data_set.file
        found = self._disk.peek(("file", str(path)))
        if found != data_set.sha256 and not (self._offline or self.unreachable):
            self._download(data_set, path)
        found = self._disk.digest(path)
        if found not in (ABSENT, data_set.sha256):
            raise self._wrong_hash(data_set, path, found)
        return path if found == data_set.sha256 else None

    def missing(self, data_set: DataSet, consequence: str) -> CourseError:
        cause = "--offline forbids" if self._offline else "no connection could be made for"
        return self._fault(
            data_set,
            f'{cause} a download of "{data_set.name}", {consequence}. Run `fetch` when online, or '
            f"put {data_set.file} in the folder that {DATA_VARIABLE} names.",
        )

    def _in_data_folder(self, data_set: DataSet) -> Path | None:
        self._disk.variable(DATA_VARIABLE)
        if not (name := os.environ.get(DATA_VARIABLE)):
            return None
        folder = Path(name).expanduser().absolute()
        named = folder / data_set.file
        found = self._disk.digest(named)
        if found == data_set.sha256:
            return named
        # Two editions of a file often share a name at their source, so users rename them.
        for entry, _ in self._disk.entries(folder):
            same_kind = Path(entry).suffix.lower() == named.suffix.lower() or not named.suffix
            if same_kind and self._disk.digest(folder / entry) == data_set.sha256:
                return folder / entry
        if found != ABSENT and found not in {other.sha256 for other in self._config.data.values()}:
            raise self._wrong_hash(data_set, named, found)
        return None

    def _download(self, data_set: DataSet, path: Path) -> None:
        import pooch
        import requests

        self._progress.say(f"downloading {data_set.name} from {shown_address(data_set)}")
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(
                data_set.url,
                f"sha256:{data_set.sha256}",
                fname=path.name,
                path=path.parent,
                downloader=pooch.HTTPDownloader(timeout=(_CONNECT_SECONDS, _READ_SECONDS)),
            )
        except requests.ConnectionError as error:
            if problem := _connection_problem(error):
                message = f'the download of "{data_set.name}" failed: {problem}'
                raise self._fault(data_set, message) from None
            self.unreachable = True
        except requests.RequestException as error:
            # Its own text quotes the address, or a signed one that the server redirected to.
            reply = error.response
            reason = type(error).__name__ if reply is None else f"HTTP status {reply.status_code}"
            message = (
                f'the download of "{data_set.name}" failed ({reason}). Check url, or try again.'
            )
            raise self._fault(data_set, message) from None
        except ValueError as error:
            reason = str(error).partition(". Deleted")[0]
            message = (
                f'the download of "{data_set.name}" is not the file that sha256 names: {reason}.'
            )
            raise self._fault(data_set, f"{message} Try again, or check url and sha256.") from None

    def _wrong_hash(self, data_set: DataSet, path: Path, found: str) -> CourseError:
        return self._fault(
            data_set,
            f'{path} has the SHA-256 hash {found}, but "{data_set.name}" needs {data_set.sha256}. '
            "Remove the file and run `fetch`, or update sha256 if the data changed on purpose.",
        )

    def _fault(self, data_set: DataSet, message: str) -> CourseError:
        return CourseError(Fault(self._config.path, data_set.line, message))
