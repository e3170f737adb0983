"""Ctrl-C: a run gets a moment to write its files, and is then cut short, which it survives like any kill."""

import atexit
import os
import signal
import threading
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

PATIENCE_SECONDS = 1.5
MESSAGE = b"\nInterrupted. The same command resumes, and repeats only the calls that were in flight.\n"


async def interruptible[T](work: Coroutine[Any, Any, T]) -> T:
    """A model that is loading, an OCR thread or a million rows to write cannot be cancelled."""
    cancel = signal.getsignal(signal.SIGINT)

    def interrupt(*arguments: Any) -> None:
        timer = threading.Timer(PATIENCE_SECONDS, _leave)
        timer.daemon = True
        timer.start()
        atexit.register(_leave)  # Unloading torch takes seconds, in which no timer runs.
        with suppress(OSError):  # The same Ctrl-C ends a `tee` that reads this.
            os.write(2, MESSAGE)
        assert callable(cancel)
        cancel(*arguments)

    if callable(cancel) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, interrupt)
    try:
        return await work
    finally:
        if signal.getsignal(signal.SIGINT) is interrupt:
            signal.signal(signal.SIGINT, cancel)


def _leave() -> None:
    """Sandboxes, a vLLM server and a local Ray cluster all end when this process does."""
    if os.isatty(2):
        os.write(2, b"\x1b[?25h")  # The progress line had hidden the cursor.
    os._exit(130)
