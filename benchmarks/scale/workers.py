"""CPU-bound `curate` on one Ray node of one core, then on two, inside a network namespace with only loopback.

The images and the pixel, duplicate and OCR checks are real; topics come from a scripted server. The clock runs from the
first verdict to the last of the later batches, so start-up is left out. Each batch is fetched during the one before.
"""

import sys
import time
from pathlib import Path

import verimill
from benchmarks.pools import real_images
from benchmarks.runs import parser, workspace, write_jsonl
from tests.support import cluster
from tests.support.graphs import Everyone
from tests.support.runs import read_rows, served
from tests.support.server import scripted_server

BATCH = 48


def main() -> None:
    options = parser(__doc__)
    options.add_argument("data", type=Path, help="the folder that holds textimages/")
    options.add_argument("--batches", type=int, default=4)
    options.add_argument("--isolated", action="store_true", help="set by this script itself")
    arguments = options.parse_args()
    if not arguments.isolated:
        raise SystemExit(cluster.isolated("-m", __spec__.name, *sys.argv[1:], "--isolated").returncode)
    cluster.raise_loopback()
    import ray

    folder, seconds = workspace(arguments), {}
    rows = real_images(arguments.data.resolve() / "textimages", "both")[: BATCH * arguments.batches]
    corpus = write_jsonl(folder / "corpus.jsonl", [{"id": row["id"], "image": row["image"]} for row in rows])
    for nodes in (1, 2):
        with cluster.cluster(nodes) as started, scripted_server(Everyone(), logprobs=True) as server:
            ray.init(started.address, log_to_driver=False)
            times: list[float] = []
            context = served(server, curate__batch=BATCH)
            watch = lambda progress, times=times: times.append(time.monotonic())  # noqa: E731
            verimill.run("curate", corpus, folder / f"run-{nodes}", context, ray=started.address, watch=watch)
            seconds[nodes] = times[-1] - times[0]
        print(f"{nodes} node(s): {seconds[nodes]:.1f} s for {len(rows) - BATCH} images")
    assert read_rows(folder / "run-1") == read_rows(folder / "run-2")
    print(f"{seconds[1] / seconds[2]:.2f} times as fast, with the same rows")


if __name__ == "__main__":
    main()
