from tests.support.exports import load_dataset, reward_in


def test_rows_load_and_are_graded_as_verl_does_it(moved, replies, tmp_path):
    out = moved("verl")
    rows = load_dataset(tmp_path, "parquet", data_files=str(out / "train.parquet"))["train"]
    assert [row["prompt"][0]["content"].count("<image>") for row in rows] == [3, 4, 1]
    assert [[image.size for image in row["images"]] for row in rows] == [[(96, 64)] * n for n in (3, 4, 1)]
    assert [row["extra_info"]["index"] for row in rows] == [0, 1, 2]
    for row, right, wrong in zip(rows, *replies, strict=True):
        given = {
            "data_source": row["data_source"],
            "ground_truth": row["reward_model"]["ground_truth"],
            "extra_info": row["extra_info"],
        }
        assert [reward_in(out)(solution_str=reply, **given) for reply in (right, wrong)] == [1, 0]
