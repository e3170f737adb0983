from tests.support.exports import load_dataset, reward_in


def test_rows_load_from_one_file_and_are_graded_from_the_answer_alone(moved, replies, tmp_path):
    out = moved("easyr1")
    rows = load_dataset(tmp_path, "parquet", data_files=str(out / "train.parquet"), split="train")
    assert (
        [row["problem"].count("<image>") for row in rows] == [len(row["images"]) for row in rows] == [3, 4, 1]
    )
    assert "videos" not in rows.column_names and rows[0]["answer"] == "4"
    for texts, paid in zip(replies, (1, 0), strict=True):
        given = [
            {"response": text, "response_length": 5, "ground_truth": row["answer"]}
            for text, row in zip(texts, rows, strict=True)
        ]
        assert reward_in(out)(given) == [{"overall": paid, "format": 1, "accuracy": paid}] * 3
