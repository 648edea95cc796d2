import json

import httpx
import pytest
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

from quoth.server.guards import Policy
from tests.support.commands import assert_refused, run, wait_until
from tests.support.served import served

PAIR = {"question": "When did the ferry start?", "context": "The ferry started in 1987."}
BODY = json.dumps(PAIR).encode()
TENANT = {"question": "Who is the tenant?"}

pytestmark = pytest.mark.usefixtures("fast")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Host": "other.example@localhost"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_site_gets_nothing(server, headers):
    asked = server.http.post("/v1/documents/ask", json=TENANT, headers=headers)
    assert asked.status_code == server.http.get("/v1/about", headers=headers).status_code == 403
    assert "access-control-allow-origin" not in asked.headers


def test_an_open_address_needs_a_key_or_a_flag():
    assert_refused(run("serve", "--host", "0.0.0.0", env={"QUOTH_API_KEY": " "}), "QUOTH_API_KEY")
    keyless = Policy.of("0.0.0.0", None, True, ["docs.example"], 1, 1)
    for name in ("192.0.2.1:8000", "docs.example"):
        keyless.check(Headers({"host": name}), is_public=False)
    with pytest.raises(HTTPException, match="403"):
        keyless.check(Headers({"host": "other.example"}), is_public=False)


def test_the_key_and_the_log():
    with served(env={"QUOTH_API_KEY": "sesame"}) as own:

        def status(token):
            headers = {"Authorization": f"Bearer {token}".encode(), "User-Agent": "private"}
            return own.http.post("/v1/ask?private", json=PAIR, headers=headers).status_code

        assert [status(token) for token in ("sesame", "private", "sésame")] == [200, 401, 401]
        paths = ("/health", "/", "/v1/about", "/metrics", "/private")
        assert [own.http.get(path).status_code for path in paths] == [200, 200, 401, 401, 401]
        with own.connect() as connection:
            connection.sendall(b"private\r\n\r\n")
            connection.recv(99)
    log = "".join(own.log)
    assert "/v1/ask 200" in log
    assert not any(word in log for word in ("private", "sesame", "ferry", "1987"))


def test_an_oversized_body_is_refused_before_it_is_sent(server):
    with server.begin_post(10**9) as connection:
        assert connection.recv(999).startswith(b"HTTP/1.1 413")


def test_a_full_queue_a_chunked_body_and_sigterm():
    with served("--max-queue", 2, "--max-body-mb", 0.01) as own:
        assert own.http.post("/v1/ask", content=iter([b" " * 9000] * 2)).status_code == 413
        waiting = [own.begin_post(len(BODY)) for _ in range(2)]
        wait_until(lambda: own.holds(2))
        busy = own.http.post("/v1/ask", json=PAIR)
        assert (busy.status_code, busy.headers["Retry-After"]) == (503, "1")
        assert own.http.get("/health").json() == {"status": "ok"}
        waiting.pop().close()
        wait_until(lambda: own.holds(1))
        assert own.http.post("/v1/ask", json=PAIR).status_code == 200

        own.process.terminate()
        with pytest.raises(httpx.TransportError):
            wait_until(lambda: not own.http.get("/health").is_success)
        with waiting.pop() as connection:
            connection.sendall(BODY)
            assert b'"text":"1987"' in connection.makefile("rb").read()
        assert own.process.wait(60) == 0
    assert not any("File " in line for line in own.log)


def test_a_port_in_use(server):
    assert_refused(run("serve", "--port", server.http.base_url.port), "cannot listen")
