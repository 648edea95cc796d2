from http.server import BaseHTTPRequestHandler

import pytest

from quoth.data.named import squad_file
from quoth.errors import DataError
from tests.support.server import serving


def publisher(requests, status=200, length=2, kind="application/json"):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(status)
            self.send_header("Content-Length", str(length))
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(b"{}")

    return serving(Handler)


def test_a_named_set_is_downloaded_once(empty_cache, monkeypatch):
    with publisher(requests := []) as url:
        monkeypatch.setenv("QUOTH_MIRROR", url)
        assert [squad_file("squad2:dev").read_bytes() for _ in range(2)] == [b"{}", b"{}"]
    assert requests == ["/dev-v2.0.json"]


@pytest.mark.parametrize("fault", [{"status": 404}, {"length": 99}, {"kind": "text/html"}])
def test_a_failed_download_leaves_nothing(empty_cache, monkeypatch, fault):
    with publisher([], **fault) as url, pytest.raises(DataError, match="cannot download"):
        monkeypatch.setenv("QUOTH_MIRROR", url)
        squad_file("squad2:train")
    assert not list(empty_cache.glob("downloads/*"))
