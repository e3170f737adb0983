"""Run a command for as long as its owner lives: `python -I supervisor.py OWNER_PID COMMAND...`.

An owner that is killed cannot stop what it started, and a stray vLLM keeps the whole GPU. This process ends
the command's process group when the owner is gone, on SIGTERM, and when the command's first process exits.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

POLL_SECONDS = 0.1
GRACE_SECONDS = 15


def supervise(owner: int, command: list[str]) -> int:
    signals = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    child = subprocess.Popen(command, process_group=0)
    while child.poll() is None and os.getppid() == owner and not signals:
        time.sleep(POLL_SECONDS)
    for number in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, number)
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
    status = child.wait()
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(supervise(int(sys.argv[1]), sys.argv[2:]))
