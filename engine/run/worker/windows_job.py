"""A Windows job object, which holds a process and every process that it starts."""

import ctypes
import sys
import time
from ctypes.wintypes import DWORD, HANDLE, LARGE_INTEGER

assert sys.platform == "win32"

_KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
_KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = HANDLE
_KILL_ON_JOB_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
_BASIC_ACCOUNTING, _EXTENDED_LIMITS = 1, 9
_SECONDS_TO_DIE = 5


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows."""

    _fields_ = (("times", LARGE_INTEGER * 2), ("flags", DWORD), ("others", LARGE_INTEGER * 15))


class _Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", LARGE_INTEGER * 4),
        *((name, DWORD) for name in ("page_faults", "started", "active", "terminated")),
    )


class WindowsJob:
    """Windows ends them all when the process that made this object ends, however it does."""

    def __init__(self, pid: int) -> None:
        self._handle = HANDLE(_KERNEL.CreateJobObjectW(None, None))
        limits = _Limits(flags=_KILL_ON_JOB_CLOSE)
        if not _KERNEL.SetInformationJobObject(
            self._handle, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
        process = HANDLE(_KERNEL.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, pid))
        _KERNEL.AssignProcessToJobObject(self._handle, process)  # It may have died already.
        _KERNEL.CloseHandle(process)

    def accounts(self) -> _Accounts:
        accounts = _Accounts()
        _KERNEL.QueryInformationJobObject(
            self._handle, _BASIC_ACCOUNTING, ctypes.byref(accounts), ctypes.sizeof(accounts), None
        )
        return accounts

    def end(self) -> None:
        """Waits, since a file can't be moved or removed while one of them has it open."""
        if self._handle:
            _KERNEL.TerminateJobObject(self._handle, 1)
            deadline = time.monotonic() + _SECONDS_TO_DIE
            while self.accounts().active and time.monotonic() < deadline:
                time.sleep(0.002)
            _KERNEL.CloseHandle(self._handle)
            self._handle = HANDLE()
