import json
from base64 import b64encode

from hypothesis import given, settings
from hypothesis import strategies as st

from verimill.models.served.body import Body
from verimill.tools.pictures import Picture


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text() | st.just("\0") | st.binary()))
def test_pictures_become_data_urls_in_their_places(parts):
    body = Body({"parts": [Picture(part, (1, 1)) if isinstance(part, bytes) else part for part in parts]})
    sent = [f"data:image/jpeg;base64,{b64encode(p).decode()}" if isinstance(p, bytes) else p for p in parts]
    assert json.loads(body.decode()) == {"parts": sent}
    assert body.size == len(body.decode().encode())
