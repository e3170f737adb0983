import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from verimill.rewards import easyr1_ground_truth, easyr1_reward, trl_reward, verl_reward

SHAPES = ["line", "circle", "square"]


@pytest.mark.parametrize(
    ("gold", "choices", "question", "response", "paid"),
    [
        ("7", [], "How many?", r"3 + 4, so \boxed{7}", 1),
        ("7", [], "How many?", r"\boxed{8}", 0),
        ("7", [], "How many?", r"\boxed{7} or \boxed{8}", 0),
        ("7", [], "How many?", "", 0),
        ("C", SHAPES, "Which shape?", r"\boxed{C}", 1),
        ("C", SHAPES, "Which shape?", r"\boxed{\text{square}}", 1),
        ("C", SHAPES, "Which shape?", r"\boxed{circle}", 0),
        ("C", SHAPES, "Which shape?", r"\boxed{C. circle}", 0),
        ("C", SHAPES, "Which shape?", "The answer is A or C.", 0),
        ("B", ["圆", "正方形"], "这是什么图形？", r"\boxed{正方形}", 1),
        ("3, 1, 2", [], "List the heights in order.", r"\boxed{1, 2, 3}", 0),
        ("3, 1, 2", [], "List the heights.", r"\boxed{1, 2, 3}", 1),
        ("3", [], "How many million?", r"\boxed{3 million}", 1),
        ("{1, 2}", [], "Which set?", r"\boxed{\{2, 1\}}", 1),
    ],
)
def test_every_trainer_gets_the_same_grade(gold, choices, question, response, paid):
    said = [[{"role": "assistant", "content": response}]]
    assert trl_reward([[]], said, solution=[gold], choices=[choices], question=[question], id=["a"]) == [paid]
    extra = {"choices": np.array(choices, dtype=object), "question": question, "num_turns": None}
    assert verl_reward("verimill", response, gold, extra, reward_router_address=None) == paid
    truth = easyr1_ground_truth(gold, choices, question)
    (score,) = easyr1_reward([{"response": response, "response_length": 9, "ground_truth": truth}])
    assert score == {"overall": paid, "accuracy": paid, "format": float("boxed" in response)}


def test_rewards_work_on_other_datasets_with_bare_answers():
    completions = [
        "Answer: 0.5",
        [{"role": "assistant", "content": [{"type": "text", "text": r"\boxed{1/2}"}]}],
        [{"role": "assistant", "content": None}, {"role": "tool", "content": "0.5"}],
        [],
    ]
    assert trl_reward([""] * 4, completions, ["1/2"] * 4) == [1, 1, 0, 0]
    assert easyr1_reward([{"response": "Answer: {2, 1}", "ground_truth": "{1, 2}"}])[0]["overall"] == 1
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(verl_reward, "other", "0.1575", "63/400").result() == 1


def test_importing_is_light():
    code = "import sys, verimill.rewards; assert not {'torch', 'langgraph', 'pyarrow'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
