"""The real `quoth serve`, on a free loopback port."""

import socket
import threading
from contextlib import contextmanager

import httpx

from tests.support.commands import start


class Served:
    def __init__(self, process):
        self.process, self.log = process, []
        for line in process.stderr:
            self.log.append(line)
            if "serving on" in line:
                break
        assert "serving on" in "".join(self.log), self.log
        self.url = self.log[-1].split()[-1]
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        self._listener = threading.Thread(target=self.log.extend, args=[process.stderr])
        self._listener.start()

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.http.base_url.port), timeout=60)

    def begin_post(self, size):
        """A request whose body is still to come."""
        connection = self.connect()
        head = f"POST /v1/ask HTTP/1.1\nHost: localhost\nContent-Length: {size}\n"
        connection.sendall(
            f"{head}Content-Type: application/json\n\n".replace("\n", "\r\n").encode()
        )
        return connection

    def holds(self, count):
        return f"quoth_requests_held {count}.0" in self.http.get("/metrics").text

    def stop(self):
        self.process.terminate()
        self._listener.join(60)
        return self.process.wait(60)


@contextmanager
def served(*arguments, env=None):
    with start("serve", "--port", 0, *arguments, env=env) as process:
        try:
            server = Served(process)
            yield server
            server.stop()
        finally:
            process.kill()
