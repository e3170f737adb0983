"""What one process costs. It imports nothing large, since that would count in the process's peak memory."""

import os
import subprocess
import sys
import time
from http.client import HTTPConnection


def timed(arguments: list[str]) -> tuple[float, float, float]:
    """CPU seconds, wall seconds and peak megabytes of Python with these arguments. A viewer serves one page."""
    start, printed = time.monotonic(), []
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, *arguments], **piped) as process:
        for line in process.stdout:
            printed.append(line)
            if line.startswith("Viewing "):
                _first_page(line.split("http://")[-1].strip())
                process.terminate()
        _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise RuntimeError(f"This failed: {' '.join(arguments)}\n{''.join(printed)}")
    return usage.ru_utime + usage.ru_stime, time.monotonic() - start, usage.ru_maxrss / 1024


def _first_page(address: str) -> None:
    connection = HTTPConnection(address)
    connection.request("GET", "/")
    assert connection.getresponse().status == 200
    connection.close()
