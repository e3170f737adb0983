import pytest

from verimill.errors import UsageError
from verimill.models.served.address import api_roots, read_key


@pytest.mark.parametrize(
    "url", ["", "localhost:8000", "ftp://localhost/v1", "http://", "http://localhost:port", "http://[::1"]
)
def test_only_http_addresses_are_taken(url):
    with pytest.raises(UsageError, match="http://"):
        api_roots(url)


@pytest.mark.parametrize(
    "url",
    [
        "http://me:hunter2@localhost/v1",
        "http://hunter2@localhost",
        "http://localhost/v1?api_key=hunter2",
        "ftp://me:hunter2@localhost",
    ],
)
def test_credentials_in_the_url_are_refused_unseen(url):
    with pytest.raises(UsageError) as caught:
        api_roots(url)
    assert "hunter2" not in str(caught.value)


def test_the_order_of_key_variables(monkeypatch):
    assert read_key("") == ""
    monkeypatch.setenv("OPENAI_API_KEY", "third")
    assert read_key("") == "third"
    monkeypatch.setenv("VERIMILL_API_KEY", "second\n")
    assert read_key("") == "second"
    monkeypatch.setenv("JUDGE_KEY", "first")
    assert read_key("JUDGE_KEY") == "first"


def test_another_key_never_stands_in_for_a_named_one(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for another server")
    with pytest.raises(UsageError, match="ABSENT_KEY"):
        read_key("ABSENT_KEY")


def test_misplaced_and_broken_keys_are_not_shown(monkeypatch):
    monkeypatch.setenv("VERIMILL_API_KEY", "hunter2\nmore")
    for variable in ("", "sk_hunter2"):
        with pytest.raises(UsageError) as caught:
            read_key(variable)
        assert "hunter2" not in str(caught.value)
