"""The shape of Hugging Face's inference API, which its `InferenceClient` speaks."""

from typing import Annotated, Any

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from quoth import limits
from quoth.reading.pipeline import Options, Pipeline
from quoth.reading.windows import Windowing
from quoth.server.schemas import Pair, Strict
from quoth.server.service import Served, check_effort

router = APIRouter(tags=["Hugging Face"])

Tokens = Annotated[int | None, Field(ge=1, le=8192)]


class Parameters(Strict):
    """The options of transformers' pipeline."""

    top_k: Annotated[int | None, Field(ge=1, le=limits.CANDIDATES.most)] = None
    handle_impossible_answer: bool | None = None
    align_to_words: bool | None = None
    max_answer_len: Tokens = None
    max_seq_len: Tokens = None
    max_question_len: Tokens = None
    doc_stride: Annotated[int | None, Field(ge=0, le=8192)] = None
    batch_size: Tokens = None


class Inference(BaseModel):
    """Other keys, such as `options`, are for Hugging Face's own service and are ignored."""

    inputs: Pair | Annotated[list[Pair], Field(min_length=1, max_length=limits.BATCH.most)]
    parameters: Parameters | None = None


class Scored(BaseModel):
    """The raw P(start) P(end), as the pipeline gives it. No answer is "" at 0, 0."""

    score: float
    start: int
    end: int
    answer: str


@router.post("/", operation_id="infer")
@router.post("/predict", operation_id="predict")
async def infer(
    body: Inference, request: Request, service: Served
) -> Scored | list[Scored] | list[list[Scored]]:
    """One answer, or a list if `top_k` is over 1. A list of inputs gets a list of those."""
    options = Options().changed(body.parameters.model_dump() if body.parameters else {})
    pairs = body.inputs if isinstance(body.inputs, list) else [body.inputs]
    usual = Windowing()
    window = options.max_seq_len or usual.window
    overlap = min(window // 2, usual.overlap) if options.doc_stride is None else options.doc_stride
    # A wide overlap has the same text read many times over.
    repeats = window / max(1, window - overlap) * (usual.window - usual.overlap) / usual.window
    check_effort(sum(len(pair.context) for pair in pairs) * max(1, repeats))

    def answer() -> list[Any]:
        return list(Pipeline(service.reader.model, options)(pair.model_dump() for pair in pairs))

    lists = [own if isinstance(own, list) else [own] for own in await service.work(request, answer)]
    for own in lists:
        service.metrics.count(answered=bool(own[0]["answer"]))
    results: list[Any] = lists if options.top_k > 1 else [own[0] for own in lists]
    return results if isinstance(body.inputs, list) else results[0]
