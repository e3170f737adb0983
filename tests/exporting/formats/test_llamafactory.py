import json

from tests.support.exports import load_dataset


def test_the_dataset_info_leads_to_the_rows_and_their_images(moved, tmp_path):
    out = moved("llamafactory")
    ((name, info),) = json.loads((out / "dataset_info.json").read_text()).items()
    assert (name, info["formatting"]) == ("verimill_train", "sharegpt")
    rows = load_dataset(tmp_path, "json", data_files=[str(out / info["file_name"])], split="train")
    tags = info["tags"]
    for row, count in zip(rows, (3, 4, 1), strict=True):
        messages, images = (row[info["columns"][column]] for column in ("messages", "images"))
        assert [message[tags["role_tag"]] for message in messages] == [
            tags["user_tag"],
            tags["assistant_tag"],
        ]
        assert [message[tags["content_tag"]].count("<image>") for message in messages] == [count, 0]
        assert [(out / image).is_file() for image in images] == [True] * count
