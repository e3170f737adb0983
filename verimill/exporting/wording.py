"""A row as a trainee reads and answers it."""

import re
from dataclasses import dataclass

from verimill.memory.store import Row
from verimill.nodes.evolve.language import script
from verimill.nodes.verify.tasks import make_task, posed
from verimill.tools.answers import split_options


@dataclass(frozen=True)
class Language:
    ask_value: str
    ask_letter: str
    final: str


ENGLISH = Language(
    r"Work it out step by step, then give the final answer in \boxed{}.",
    r"Work it out step by step, then give the letter of the right option in \boxed{}.",
    "Final answer: ",
)
CHINESE = Language(
    r"请逐步推理，并把最终答案写在 \boxed{} 中。",
    r"请逐步推理，并把正确选项的字母写在 \boxed{} 中。",
    "最终答案：",
)


@dataclass(frozen=True)
class Wording:
    question: str
    """Without its options."""
    choices: list[str]
    answer: str
    prompt: str
    final_line: str
    completion: str


def word(row: Row) -> Wording:
    question = _without_image_slots(row["question"], len(row["images"]))
    task = make_task(row | {"question": question}, {"source": row["program"]} if row.get("program") else None)
    choices = task["options"]
    shown = posed(task) if choices and split_options(question)[1] != choices else question
    language = CHINESE if script(task["stem"]) == "CJK" else ENGLISH
    final_line = f"{language.final}\\boxed{{{_undressed(row['answer'])}}}"
    return Wording(
        question=task["stem"],
        choices=choices,
        answer=row["answer"],
        prompt=f"{shown}\n\n{language.ask_letter if choices else language.ask_value}",
        final_line=final_line,
        completion=f"{row.get('reasoning') or ''}\n\n{final_line}".strip(),
    )


def _without_image_slots(question: str, images: int) -> str:
    """Many question files mark the images' place before or after the text. Each format marks it anew."""
    slots = rf"\A(?:\s*<image>){{{images}}}(?! [a-z])|\n(?:<image>\s*){{{images}}}\Z"
    return re.sub(slots, "", question, count=1).strip() or question


def _undressed(answer: str) -> str:
    """A box holds neither another box nor the marks that set off mathematics."""
    for dress in (r"\$([^$]+)\$", r"\\\(((?:(?!\\\().)+)\\\)", r"\\boxed\{((?:(?!\\boxed).)+)\}"):
        if found := re.fullmatch(dress, answer):
            answer = found[1].strip()
    return answer
