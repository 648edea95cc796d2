"""Version 1 of quoth's own API."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from fastapi import APIRouter, Request

import quoth
from quoth import limits
from quoth.documents.collection import Documents
from quoth.documents.document import Document
from quoth.documents.extraction import Kind, extract
from quoth.errors import DataError, InputError
from quoth.reading.checks import check_pair, check_text
from quoth.reading.explaining import explain
from quoth.reading.finding import DocumentAnswer
from quoth.server import schemas
from quoth.server.service import Served, Service, check_effort

router = APIRouter(prefix="/v1", tags=["quoth"])

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}


@router.get("/about")
async def about(service: Served) -> schemas.About:
    """The model, and the documents that are served."""
    served = service.documents
    return schemas.About(
        version=quoth.__version__,
        model=service.name,
        members=list(service.reader.member_names),
        documents=[
            schemas.Listed(name=d.name, characters=len(d.text), pages=len(d.page_starts) or None)
            for d in served or ()
        ],
        unread=[schemas.Unread(**vars(unread)) for unread in (served.unread if served else ())],
    )


@router.post("/ask")
async def ask(body: schemas.Ask, request: Request, service: Served) -> schemas.Answer:
    """Answer a question from a text, with a calibrated confidence."""
    (answer,) = await service.work(request, lambda: _answers(service, body, _on_texts([body])))
    return answer


@router.post("/batch")
async def batch(body: schemas.Batch, request: Request, service: Served) -> schemas.Answers:
    """Answer many questions, each from its own text."""
    answers = await service.work(request, lambda: _answers(service, body, _on_texts(body.items)))
    return schemas.Answers(answers=answers)


@router.post("/documents/ask")
async def ask_documents(
    body: schemas.AskDocuments, request: Request, service: Served
) -> schemas.Answer:
    """Answer a question from the served documents, or from those that are sent with it."""

    def answer() -> schemas.Answer:
        documents = (
            Documents(map(_document, body.documents)) if body.documents else service.documents
        )
        if documents is None:
            raise InputError("this server has no documents of its own; send some as 'documents'")
        return _answers(service, body, [(check_text("question", body.question), documents)])[0]

    return await service.work(request, answer)


@router.post("/extract", openapi_extra={"requestBody": {"required": True, "content": _BYTES}})
async def extract_text(
    request: Request, service: Served, kind: Kind | None = None
) -> schemas.Extracted:
    """The text of the file that is the request's body. Nothing is kept."""
    raw = await request.body()
    document = await service.work(request, lambda: extract(BytesIO(raw), "", kind))
    if not document.text.strip():
        raise DataError(document.unread[0].reason)
    return schemas.Extracted(
        text=document.plain or document.text,
        page_starts=list(document.page_starts),
        unread=[schemas.Unread(**vars(unread)) for unread in document.unread],
    )


def _on_texts(pairs: Iterable[schemas.Pair]) -> list[tuple[str, Documents]]:
    asks, shared = [], dict[str, Documents]()
    for number, pair in enumerate(pairs):
        try:
            question, context = check_pair((pair.question, pair.context))
        except InputError as error:
            raise InputError(f"items[{number}]: {error}" if number else str(error)) from error
        asks.append((question, shared.setdefault(context, Documents([Document(None, context)]))))
    return asks


def _document(sent: schemas.Text) -> Document:
    return Document(sent.name, check_text("context", sent.text), tuple(sorted(sent.page_starts)))


def _answers(
    service: Service, options: schemas.Asking, asks: list[tuple[str, Documents]]
) -> list[schemas.Answer]:
    reader = service.reader.asking(options.threshold, options.always_answer, options.read_all)
    if options.read_all:
        check_effort(sum(len(document.text) for _, documents in asks for document in documents))
    limits.LISTED.check(len(asks) * options.top_k, "the request")
    answers = []
    for answer, reading in reader.find(asks, options.top_k):
        service.metrics.count(answered=bool(answer))
        more = {
            "answered": bool(answer),
            "candidates": [_quotation(c, options.surrounding) for c in answer.candidates],
            "members": explain(reader, reading)["members"],
            "unread": [vars(unread) for unread in answer.unread],
        }
        answers.append(schemas.Answer(**_quotation(answer, options.surrounding) | more))
    return answers


def _quotation(answer: DocumentAnswer, surrounding: int) -> dict[str, Any]:
    text = answer.document.text if answer.document else ""
    before = text[max(0, answer.start - surrounding) : answer.start]
    return vars(answer) | {"before": before, "after": text[answer.end : answer.end + surrounding]}
