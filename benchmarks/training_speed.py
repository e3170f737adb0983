"""CPU time a step of `verimill train` against stock TRL: the same rows, order, adapter and precision."""

import time
from dataclasses import replace
from pathlib import Path

from transformers import PrinterCallback

from benchmarks.runs import parser, workspace
from verimill.settings.model import ModelSettings
from verimill.training.fitting import prepare
from verimill.training.options import RANK, choose
from verimill.training.rows import read_rows
from verimill.training.trainers import make_trainer, speed_up, trainable_model

MODEL = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"
ARMS = ("verimill", "stock", "stock-default")
"""By default TRL also computes activations twice, to save memory. `stock` has that turned off."""


def main() -> None:
    options = parser(__doc__)
    options.add_argument("method", choices=["sft", "dpo"])
    options.add_argument("run", type=Path)
    options.add_argument("--model", default=MODEL)
    options.add_argument("--dtype", default="auto")
    options.add_argument("--rows", type=int, default=8)
    options.add_argument("--apart", action="store_true", help="take rows that share no image")
    options.add_argument("--epochs", type=int, default=3)
    options.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS)
    arguments = options.parse_args()
    folder = workspace(arguments)
    recipe = choose(arguments.method, epochs=arguments.epochs, rank=RANK)
    rows = read_rows(arguments.run, recipe)
    chosen = sorted(rows.train, key=lambda row: row["images"])
    if arguments.apart:
        chosen = list({row["images"][0]: row for row in chosen}.values())
    chosen = chosen[: arguments.rows]
    model = ModelSettings(name=arguments.model, dtype=arguments.dtype)
    plan, processor, inputs = prepare(replace(rows, train=chosen), model, recipe, 0, 1)
    print(f"{len(chosen)} rows of up to {plan.longest} tokens, {plan.steps} steps")
    for arm in arguments.arms:
        trainer = make_trainer(plan, trainable_model(plan), processor, inputs, folder / arm)
        trainer.remove_callback(PrinterCallback)
        trainer.args.save_strategy = "no"
        trainer.args.activation_checkpointing = arm == "stock-default"
        if arm == "verimill":
            speed_up(trainer.model, folder / "features")
        start = time.process_time()
        trainer.train()
        seconds = (time.process_time() - start) / plan.steps
        losses = " ".join(f"{entry['loss']:.4f}" for entry in trainer.state.log_history if "loss" in entry)
        print(f"{arm}: {seconds:.2f} CPU-s a step; losses {losses}", flush=True)


if __name__ == "__main__":
    main()
