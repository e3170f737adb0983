"""A model server on this machine, which never outlives the process that started it."""

import asyncio
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import aiohttp

HOST = "127.0.0.1"
SUPERVISOR = Path(__file__).with_name("supervisor.py")
POLL_SECONDS = 0.1
TAIL_LINES = 40
TAIL_BYTES = 16_000


class ServerProcess:
    """Runs `command`, with `--host` and `--port` added."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        with socket.create_server((HOST, 0)) as listener:
            port = listener.getsockname()[1]
        self.url = f"http://{HOST}:{port}"
        address = ["--host", HOST, "--port", str(port)]
        with tempfile.NamedTemporaryFile(prefix="verimill-server-", suffix=".log", delete=False) as log:
            self.log = Path(log.name)
            self._process = subprocess.Popen(
                [sys.executable, "-I", SUPERVISOR, str(os.getpid()), *command, *address],
                env=os.environ | environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def status(self) -> int | None:
        """The exit status; None while it runs."""
        return self._process.poll()

    async def healthy_within(self, seconds: float) -> bool:
        """False if it exits first, or takes longer than `seconds`."""
        deadline = time.monotonic() + seconds
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=2)) as session:
            while self.status is None and time.monotonic() < deadline:
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with session.get(f"{self.url}/health") as response:
                        if response.status == 200:
                            return True
                await asyncio.sleep(POLL_SECONDS)
        return False

    def tail(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(0, self.log.stat().st_size - TAIL_BYTES))
            return "\n".join(log.read().decode(errors="replace").splitlines()[-TAIL_LINES:])

    async def stop(self) -> None:
        """The server stops even if this is cancelled. Its log is kept only if it had ended by itself."""
        if self.status is None:
            self._process.terminate()
            self.log.unlink(missing_ok=True)
        while self.status is None:  # noqa: ASYNC110 - this also runs at exit, when no thread can be started
            await asyncio.sleep(POLL_SECONDS)
