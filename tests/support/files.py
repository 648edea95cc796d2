"""Small labelled files, and a loopback server."""

import json
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer


def write_squad(path, examples):
    articles = {}
    for example in examples:
        entry = {"id": example.id, "question": example.question}
        if example.labels is not None:
            entry["answers"] = [{"text": a.text, "answer_start": a.start} for a in example.labels]
        paragraph = {"context": example.context, "qas": [entry]}
        articles.setdefault(example.document, []).append(paragraph)
    data = [{"title": title, "paragraphs": paragraphs} for title, paragraphs in articles.items()]
    path.write_text(json.dumps({"data": data}))
    return path


@contextmanager
def serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
