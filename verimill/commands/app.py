"""The `verimill` command, and the one place where errors become exit statuses."""

import errno
import signal
import sqlite3
import sys
from collections.abc import Callable
from functools import wraps

import typer

from verimill.commands.audit import audit
from verimill.commands.doctor import doctor
from verimill.commands.evaluate import evaluate
from verimill.commands.export import export
from verimill.commands.init import init
from verimill.commands.run import run
from verimill.commands.train import train
from verimill.commands.view import view
from verimill.errors import UsageError, VerimillError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    # A flag that is False spares the import of pydantic, a third of the time of --help.
    context_settings={"default_map": {"help": False}},
)
COMMANDS: dict[str, Callable[..., None]] = {
    "run": run,
    "view": view,
    "audit": audit,
    "export": export,
    "train": train,
    "eval": evaluate,
    "doctor": doctor,
    "init": init,
}


def _sparing_pandas(command: Callable[..., None]) -> Callable[..., None]:
    """sqlite-utils imports pandas wherever that is installed, which costs 80 MB and is of no use to a store."""

    @wraps(command)
    def spared(**arguments: object) -> None:
        if "pandas" not in sys.modules:
            sys.modules["pandas"] = None  # type: ignore[assignment]
            import sqlite_utils  # noqa: F401

            del sys.modules["pandas"]
        command(**arguments)

    return spared


for name, command in COMMANDS.items():
    app.command(name)(_sparing_pandas(command))


@app.callback()
def verimill() -> None:
    """Turn images and videos into training data that has survived an attempt to disprove it."""


def main() -> None:
    # A shell starts a background job with SIGINT ignored, which would leave SIGTERM without effect too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        app()
    except (VerimillError, OSError, sqlite3.DatabaseError) as error:
        print(f"Error: {error}", file=sys.stderr)
        wrong = isinstance(error, UsageError) or getattr(error, "errno", None) == errno.ENAMETOOLONG
        sys.exit(2 if wrong else 1)
