import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from huggingface_hub import InferenceClient
from huggingface_hub.errors import BadRequestError

import quoth
from tests.support.served import served

WHEN, TEXT = "When did the ferry start?", "🚢 The ferry started in 1987. It is blue."
PAIR = {"question": WHEN, "context": TEXT}


@pytest.mark.parametrize("path", ["", "/predict"])
def test_hugging_faces_client(server, path):
    client = InferenceClient(model=server.url + path, token="hf_made_up")
    one, wanted = client.question_answering(WHEN, TEXT), quoth.pipeline(model="fast")(PAIR)
    assert (one.answer, one.start, one.end, one.score) == ("1987", 23, 27, wanted["score"])
    assert len(client.question_answering(WHEN, TEXT, top_k=3, max_answer_len=5)) == 3
    assert client.question_answering("Who won?", TEXT, handle_impossible_answer=True).answer == ""
    with pytest.raises(BadRequestError, match="question is blank"):
        client.question_answering(" ", TEXT)


def test_a_list_stays_a_list_when_it_has_one_answer(server):
    body = {"inputs": {"question": "Who?", "context": "Ada"}, "parameters": {"top_k": 3}}
    assert [own["answer"] for own in server.http.post("/", json=body).json()] == ["Ada"]


def test_our_answers_are_the_librarys(server, fast):
    pairs = [(f"How many seats has boat {n}?", f"Boat {n} has {n * 7} seats.") for n in range(32)]
    pairs.append(("Who painted it?", TEXT))
    items = [{"question": question, "context": context} for question, context in pairs]
    with ThreadPoolExecutor(16) as pool:
        singly = list(pool.map(lambda item: server.http.post("/v1/ask", json=item).json(), items))
    assert server.http.post("/v1/batch", json={"items": items}).json()["answers"] == singly
    for got, answer in zip(singly, fast.ask_many(pairs), strict=True):
        assert got.items() >= (vars(answer) | {"answered": bool(answer)}).items()


def test_candidates(server, fast):
    got = server.http.post("/v1/ask", json=PAIR | {"top_k": 3}).json()["candidates"]
    assert [own["text"] for own in got] == [own.text for own in fast.candidates(WHEN, TEXT, 3)]


def test_the_served_documents(server):
    got = server.http.post("/v1/documents/ask", json={"question": "What is Bo Lund's rent?"}).json()
    assert (got["text"], Path(got["file"]).name, got["page"]) == ("920 euros", "b.pdf", 2)
    about = server.http.get("/v1/about").json()
    assert (len(about["documents"]), len(about["unread"]), len(got["unread"])) == (4, 2, 2)


def test_a_name_in_a_request_opens_nothing(server, contracts):
    path = str(contracts / "a.txt")
    asking = {"question": "Who is the tenant?", "always_answer": True}
    assert server.http.post("/v1/ask", json=asking | {"context": path}).json()["text"] in path
    named = asking | {"documents": [{"name": path, "text": "Nobody"}]}
    assert server.http.post("/v1/documents/ask", json=named).json()["text"] == "Nobody"
    assert server.http.post("/v1/ask", json=PAIR | {"model": "best"}).status_code == 400


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/", b"{", 400, "must be JSON"),
        ("/", b"\xff\xfe\xfd", 400, "body"),
        ("/", b"[" * 100_000, 400, "body"),
        ("/", b'{"inputs": {"question": "Who?"}}', 400, "inputs.context"),
        ("/v1/ask", b'{"question": "\\ud83d", "context": "a"}', 400, "question"),
        ("/v1/ask", b'{"question": "a", "context": "a", "threshold": NaN}', 400, "threshold"),
        ("/v1/ask", b'{"question": "a", "context": "a", "top_k": 1001}', 400, "1000"),
        ("/", b'{"inputs": {"question": "a", "context": "%s"}}' % (b"a " * 10**6), 413, "limit"),
        ("/v1/extract", b"%PDF-1.7", 400, "damaged"),
        ("/nowhere", b"{}", 404, "Not Found"),
    ],
    ids=range(10),
)
def test_bad_requests(server, path, body, status, cause):
    reply = server.http.post(path, content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == status and cause in reply.json()["error"]


def test_metrics_count_by_route_and_not_by_what_was_typed(server):
    server.http.post("/v1/ask", json=PAIR)
    server.http.get("/my-secret")
    metrics = server.http.get("/metrics").text
    assert 'quoth_requests_total{route="/v1/ask",status="200"}' in metrics
    assert 'route="other"' in metrics and "secret" not in metrics


def test_schemathesis_finds_no_fault(tiny_bert, contracts, tmp_path):
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with served(contracts, "--model", tiny_bert) as own:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{own.url}/openapi.json"]
        command += ["--checks", checks, "--max-examples", "25", "--seed", "0"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert sum(" 200 " in line for line in own.log) > 25
