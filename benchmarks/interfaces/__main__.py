"""What every command and Python entry point costs, on a small and a large input made from a seed.

    python -m benchmarks.interfaces [--only REGEX] [--seed 0] [--work FOLDER]

Each figure is of a new process, so it includes the imports. The model is a scripted server on loopback that
answers at once, and its CPU time is not counted. Python should be allowed to keep its bytecode: without that,
each process compiles its imports anew.
"""

import re
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.interfaces.clock import timed
from benchmarks.interfaces.inputs import LARGE, SMALL, Inputs, Player
from benchmarks.interfaces.lines import LINES
from benchmarks.runs import parser, workspace
from tests.support.server import scripted_server


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--only", default="", metavar="REGEX", help="time the lines whose name it matches")
    options.add_argument("--seed", type=int, default=0)
    arguments = options.parse_args()
    folder = workspace(arguments) / f"seed-{arguments.seed}"
    print("| Interface | Small; large | CPU s | Wall s | Peak MB |\n| --- | --- | --- | --- | --- |")
    # A process inherits the peak memory of the one that starts it, so a small one starts them all.
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as starter,
        scripted_server(Player(), logprobs=True) as server,
    ):
        small = Inputs(folder / "small", SMALL, arguments.seed, server.url)
        large = Inputs(folder / "large", LARGE, arguments.seed, server.url, pattern=small)
        for line in (line for line in LINES if re.search(arguments.only, line.name)):
            costs = [
                starter.submit(timed, line.command(inputs)).result()
                for inputs in ((small, large) if line.unit else (small,))
            ]
            server.calls.clear()
            sizes = f"{SMALL[line.unit]:,}; {LARGE[line.unit]:,} {line.unit}" if line.unit else ""
            cells = (
                "; ".join(f"{figure:.{digits}f}" for figure in figures)
                for figures, digits in zip(zip(*costs, strict=True), (1, 1, 0), strict=True)
            )
            print(f"| `{line.name}` | {sizes} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
