"""A scripted OpenAI-compatible server on loopback, for tests and benchmarks.

with scripted_server(lambda call: "Yes") as server:
    settings = ModelSettings(base_url=server.url)
"""

import asyncio
import json
import math
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field

import orjson
from aiohttp import web

from verimill.models.served import probe

MODEL = "scripted"
TOKENS_AN_IMAGE = 64


@dataclass(frozen=True)
class Call:
    prompt: str
    images: list[str]
    """Data URLs."""
    schema: dict | None
    body: dict
    headers: dict


@dataclass(frozen=True)
class Respond:
    text: str | dict = ""
    """The reply or, with an error status, the error's message."""
    status: int = 200
    headers: dict = field(default_factory=dict)
    finish_reason: str | None = "stop"
    body: bytes | str | dict | None = None
    """Sent as it is, in place of a completion."""
    delay: float = 0.0
    hang: bool = False
    reset: bool = False
    probabilities: dict[str, float] | None = None
    """The first token's alternatives. Later tokens, and by default the first, are certain."""


@dataclass
class Server:
    url: str = ""
    calls: list[Call] = field(default_factory=list)
    probes: list[Call] = field(default_factory=list)
    in_flight: int = 0
    peak: int = 0


@contextmanager
def scripted_server(
    script, logprobs=False, schemas=True, latency=0.0, *, models=(MODEL,), screen=None, root="/v1"
):
    """Serve `script(call)`, which returns a str, a dict (sent as JSON text) or a `Respond`.

    The script runs on the server's event loop, so it must not block; what it raises is raised on exit.
    `logprobs` says whether log-probabilities are given when asked for, and `schemas` whether the probe finds
    schemas enforced: the script's replies are never checked. With `models=None` there is no model list.
    `screen(call)` sees every request first, the probe's too, and answers it unless it returns None.
    """
    server, errors = Server(), []

    def decide(call):
        probing = call.prompt == probe.PROMPT
        (server.probes if probing else server.calls).append(call)
        answer = screen(call) if screen else None
        if answer is None and probing:
            answer = probe.EXPECTED if schemas and call.schema else "Hello."
        elif answer is None:
            answer = script(call)
        return answer if isinstance(answer, Respond) else Respond(answer), 0 if probing else latency

    async def chat(request):
        call = _read_call(orjson.loads(await request.read()), dict(request.headers))
        server.in_flight += 1
        server.peak = max(server.peak, server.in_flight)
        try:
            answer, wait = decide(call)
            await asyncio.sleep(math.inf if answer.hang else wait + answer.delay)
            if answer.reset:
                request.transport.abort()
            return _response(call, answer, logprobs)
        except Exception as error:
            errors.append(error)
            return web.Response(status=400, text=f"The script failed: {error!r}")
        finally:
            server.in_flight -= 1

    async def list_models(request):
        return web.json_response({"object": "list", "data": [{"id": name} for name in models]})

    app = web.Application(client_max_size=2**28)
    app.router.add_post(f"{root}/chat/completions", chat)
    if models is not None:
        app.router.add_get(f"{root}/models", list_models)
    with _serving(app) as port:
        server.url = f"http://127.0.0.1:{port}{root}"
        try:
            yield server
        finally:
            if errors:
                raise errors[0]


@contextmanager
def _serving(app):
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)

    async def listen():
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        return runner.addresses[0][1]

    try:
        yield asyncio.run_coroutine_threadsafe(listen(), loop).result()
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


def _read_call(body, headers):
    parts = []
    for message in body["messages"]:
        content = message["content"]
        parts += [{"type": "text", "text": content}] if isinstance(content, str) else content
    return Call(
        prompt="\n".join(part["text"] for part in parts if part["type"] == "text"),
        images=[part["image_url"]["url"] for part in parts if part["type"] == "image_url"],
        schema=body.get("response_format", {}).get("json_schema", {}).get("schema"),
        body=body,
        headers=headers,
    )


def _response(call, answer, logprobs):
    body = answer.body
    if body is None and answer.status == 200:
        body = _completion(call, answer, logprobs)
    elif body is None:
        body = {"error": {"message": answer.text or "Scripted failure."}}
    data = orjson.dumps(body) if isinstance(body, dict) else body
    headers = {"Content-Type": "application/json"} | answer.headers
    return web.Response(body=data, status=answer.status, headers=headers)


def _completion(call, answer, logprobs):
    text = answer.text if isinstance(answer.text, str) else json.dumps(answer.text)
    tokens = re.findall(r"\s*\w+|\s*\S|\s+", text)
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": answer.finish_reason,
    }
    if logprobs and call.body.get("logprobs"):
        first = [_token(token, answer.probabilities) for token in tokens[:1]]
        choice["logprobs"] = {"content": first + [_token(token, None) for token in tokens[1:]]}
    read = math.ceil(len(call.prompt) / 4) + TOKENS_AN_IMAGE * len(call.images)
    usage = {"prompt_tokens": read, "completion_tokens": len(tokens), "total_tokens": read + len(tokens)}
    return {"object": "chat.completion", "model": call.body["model"], "choices": [choice], "usage": usage}


def _token(token, probabilities):
    top = {name: math.log(p) if p else -9999.0 for name, p in (probabilities or {token: 1.0}).items()}
    alternatives = [{"token": name, "logprob": logprob} for name, logprob in top.items()]
    return {"token": token, "logprob": top.get(token, -9999.0), "top_logprobs": alternatives}
