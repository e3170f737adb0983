"""Real Ray clusters, inside a network namespace that has only loopback."""

import fcntl
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

UNSHARE = ["unshare", "--map-root-user", "--net"]
ROOT = Path(__file__).parents[2]
QUIET = {
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
SET_FLAGS, UP = 0x8914, 0x41


def can_isolate():
    return (
        bool(shutil.which("unshare"))
        and not subprocess.run([*UNSHARE, "true"], capture_output=True).returncode
    )


def isolated(*arguments, **options):
    """Run Python with these arguments in a new namespace. It must call `raise_loopback` first."""
    command = [*UNSHARE, sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, env=os.environ | QUIET, text=True, **options)


def raise_loopback():
    assert [name for _, name in socket.if_nameindex() if name == "lo"] and not _has_route()
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))


def _has_route():
    return len(Path("/proc/net/route").read_text().splitlines()) > 1


@contextmanager
def cluster(nodes):
    """A head and `nodes - 1` further nodes, with one core each."""
    import ray
    from ray.cluster_utils import Cluster

    with tempfile.TemporaryDirectory(prefix="ray-") as folder:
        os.environ["RAY_TMPDIR"] = folder  # With `temp_dir`, Ray would still write its address to /tmp/ray.
        head = {"num_cpus": 1, "object_store_memory": 2**27, "include_dashboard": False}
        started = Cluster(initialize_head=True, head_node_args=head)
        try:
            for _ in range(nodes - 1):
                add_node(started)
            yield started
        finally:
            ray.shutdown()
            started.shutdown()


def add_node(started):
    return started.add_node(num_cpus=1, object_store_memory=2**27)
