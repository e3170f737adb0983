"""One module for each trainer or use."""

from verimill.exporting.formats import easyr1, llamafactory, traces, trl, verl

FORMATS = {
    "trl-sft": trl.SFT,
    "trl-grpo": trl.GRPO,
    "verl": verl.FORMAT,
    "easyr1": easyr1.FORMAT,
    "llamafactory": llamafactory.FORMAT,
    "traces": traces.FORMAT,
}
