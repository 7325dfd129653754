"""The OTLP/HTTP route. It answers as exporters expect, not as the rest of the API does."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.routing import APIRoute

from demur.errors import InvalidInputError
from demur.formats.compression import unpack
from demur.formats.limits import SizeLimits
from demur.otlp import wire
from demur.otlp.traces import receive_spans
from demur.otlp.wire import Encoding
from demur.web.access import ProjectToPostTo
from demur.web.dependencies import CurrentSettings
from demur.web.failures import HANDLED, as_demur_error
from demur.web.request_body import read_body

_SPANS_PER_RUN = 10
_ENCODINGS = {"application/protobuf": Encoding.PROTOBUF, **{str(e): e for e in Encoding}}
_SPAN = {
    "traceId": "5b8efff798038103d269b633813fc60c",
    "spanId": "eee19b7ec3c1b174",
    "attributes": [
        {"key": "openinference.span.kind", "value": {"stringValue": "AGENT"}},
        {"key": "input.value", "value": {"stringValue": "Can I get a refund after 90 days?"}},
        {"key": "output.value", "value": {"stringValue": "The policy does not say."}},
    ],
}
_BODY = {
    Encoding.JSON: {
        "schema": {"type": "object"},
        "example": {"resourceSpans": [{"scopeSpans": [{"spans": [_SPAN]}]}]},
    },
    Encoding.PROTOBUF: {"schema": {"type": "string", "format": "binary"}, "example": ""},
}


def _encoding(request: Request) -> Encoding | None:
    return _ENCODINGS.get(request.headers.get("content-type", "").split(";")[0].strip().lower())


class _OtlpRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_failures(request: Request) -> Response:
            try:
                return await handle(request)
            except HANDLED as failure:
                error, encoding = as_demur_error(failure), _encoding(request) or Encoding.JSON
                status = 400 if isinstance(error, InvalidInputError) else error.status
                body = wire.write_failure(encoding, str(error))
                return Response(body, status, error.headers, encoding)

        return handle_failures


async def _body(request: Request, settings: CurrentSettings) -> bytes:
    """Exporters can also be set to deflate, which the other routes do not take."""
    if request.headers.get("content-encoding", "").lower() != "deflate":
        return await read_body(request)
    return unpack(await request.body(), settings.max_body_bytes, deflated=True)


router = APIRouter(tags=["Runs"], route_class=_OtlpRoute)


@router.post("/v1/traces", openapi_extra={"requestBody": {"required": True, "content": _BODY}})
def post_traces(
    request: Request,
    project: ProjectToPostTo,
    settings: CurrentSettings,
    body: Annotated[bytes, Depends(_body)],
) -> Response:
    """Store OpenTelemetry spans, as protobuf or JSON. Each trace becomes one run."""
    if (encoding := _encoding(request)) is None:
        raise HTTPException(415, f"Content-Type must be {' or '.join(Encoding)}.")
    most_spans = _SPANS_PER_RUN * settings.max_runs_per_request
    bounds = SizeLimits(settings.max_body_bytes)
    batch = wire.read_request(body, encoding, settings.max_nesting, most_spans, bounds)
    rejected = receive_spans(project, batch, settings)
    return Response(wire.write_reply(encoding, rejected), media_type=encoding)
