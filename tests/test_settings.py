import pytest

from verimill.errors import UsageError
from verimill.settings import load_settings
from verimill.settings.model import CPU_MODEL, GPU_MODEL


def from_toml(tmp_path, text, **overrides):
    (tmp_path / "c.toml").write_text(text, encoding="utf-8-sig")
    return load_settings(tmp_path / "c.toml", overrides)


def test_presets_name_a_model_only_where_no_server_does():
    gpu = load_settings(None, {"preset": "gpu"}).model_for("solver")
    assert (load_settings().model_for("solver").name, gpu.name, gpu.vllm) == (CPU_MODEL, GPU_MODEL, True)
    served = load_settings(None, {"preset": "gpu", "model.base_url": "http://127.0.0.1:1"}).model_for(
        "solver"
    )
    assert (served.name, served.vllm) == ("", False)


def test_options_override_the_file(tmp_path):
    settings = from_toml(tmp_path, "seed = 3\nconcurrency = 5", concurrency=7, seed=None)
    assert (settings.seed, settings.concurrency) == (3, 7)


def test_a_role_inherits_the_server_but_another_server_not_its_key(tmp_path):
    settings = from_toml(
        tmp_path,
        """model = {name = "big", base_url = "http://127.0.0.1:1", api_key_env = "KEY", prompt_price = 3}
        roles.judge.name = "other"
        roles.refuter.base_url = "http://127.0.0.1:2"
        """,
    )
    judge, refuter = settings.model_for("judge"), settings.model_for("refuter")
    assert (judge.base_url, judge.api_key_env, judge.prompt_price) == ("http://127.0.0.1:1", "KEY", 0)
    assert (refuter.name, refuter.api_key_env) == ("", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [("[evolve]\nround = 2", "evolve.round: there is no such setting"), ("[roles.solvr]", "roles.solvr"),
     ("[evolve]\nrounds = 99", "evolve.rounds"), ("seed = ", "TOML"), ("[budget]\ncost = 5", "needs prices")],
)  # fmt: skip
def test_a_wrong_setting_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        from_toml(tmp_path, text)
