import json

import pytest

from tests.support.commands import run


@pytest.fixture(scope="package")
def many_rows(fast, tmp_path_factory):
    """A file of questions, one of them bad, and what an unbroken local job makes of it."""
    folder = tmp_path_factory.mktemp("many")
    rows = [
        {"n": n, "question": "How many seats are there?", "context": f"The boat has {n} seats."}
        for n in range(900)
    ]
    rows[100]["question"] = ""
    (folder / "in.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert run("predict", folder / "in.jsonl", "--out", folder / "out.jsonl").returncode == 3
    return folder / "in.jsonl", (folder / "out.jsonl").read_bytes()
