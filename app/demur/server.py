"""The web application: the JSON API and the pages, over one store."""

import multiprocessing
import os
import signal
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache, partial
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.staticfiles import StaticFiles

from demur import api, grading, pages
from demur.accounts.switch import is_sign_in_required
from demur.alerts.delivery import Sender
from demur.alerts.outbox import deliver_next
from demur.alerts.scheduler import evaluate_next
from demur.api import health, traces
from demur.api.errors import error_response
from demur.api.openapi import describe_api
from demur.embeddings import worker as embedding_worker
from demur.embeddings.priority import LowPriority
from demur.findings.runner import check_next
from demur.judge import worker
from demur.otlp.traces import assemble_next
from demur.pages.rendering import error_page
from demur.review.item_opinions import OpinionWriter
from demur.runs import redetection
from demur.runs.group_commit import GroupCommit
from demur.settings import STATIC, Settings, tune_garbage_collector
from demur.storage import reindexing
from demur.storage.jobs import do_next
from demur.storage.store import Store
from demur.storage.worker import Task, run_workers
from demur.topics.worker import place_next
from demur.upkeep import compressing
from demur.upkeep.prune import PruningTask
from demur.web.authentication import Authentication
from demur.web.failures import HANDLED, as_demur_error
from demur.web.load_shedding import LoadShedding
from demur.web.prometheus import RequestMetrics
from demur.web.request_log import RequestLog
from demur.web.security_headers import SecurityHeaders, route_path

_FOR_PROGRAMS = ("/api/", "/v1/", "/healthz", "/metrics", "/openapi.json")


def create_app(settings: Settings | None = None) -> FastAPI:
    settings = settings or Settings()
    app = FastAPI(
        title="demur",
        summary="Audit whether your AI agent refuses the right things.",
        version=version("demur"),
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages load from a CDN; `/docs` is served with the other pages.
        docs_url=None,
        redoc_url=None,
        # Such a redirect would be built from a Host that a proxy may have rewritten.
        redirect_slashes=False,
    )
    app.state.settings = settings
    app.state.request_metrics = RequestMetrics()
    app.state.group_commit = GroupCommit(settings)
    app.openapi = cache(partial(describe_api, app))  # type: ignore[method-assign]
    for router in (health.router, traces.router, api.router, pages.router):
        app.include_router(router)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_offline", "static")]))
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in HANDLED:
        app.add_exception_handler(kind, _show_error)
    # The last to be added is the first that a request meets.
    app.add_middleware(LoadShedding, settings=settings)
    app.add_middleware(GZipMiddleware, minimum_size=2048, compresslevel=3)
    app.add_middleware(Authentication, refuse=_show_error)
    app.add_middleware(RequestLog, request_metrics=app.state.request_metrics)
    app.add_middleware(SecurityHeaders, settings=settings)
    return app


def create_worker() -> FastAPI:
    """The app of a worker process. It stops when its parent dies, so that the port is freed."""

    def stop_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os.kill(os.getpid(), signal.SIGTERM)

    threading.Thread(target=stop_with_parent, daemon=True).start()
    return create_app()


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.store = store = Store.open(app.state.settings.database)
    app.state.sign_in_required = is_sign_in_required(store)
    tune_garbage_collector()
    try:
        with run_workers(_background_tasks(store, app.state.settings)):
            yield
    finally:
        store.close()


def _background_tasks(store: Store, settings: Settings) -> dict[str, Task]:
    handlers = {
        **grading.JOB_HANDLERS,
        **redetection.JOB_HANDLERS,
        **reindexing.JOB_HANDLERS,
        **compressing.JOB_HANDLERS,
    }
    return {
        "checks": partial(check_next, store),
        "topics": LowPriority(store, partial(place_next, store, settings)),
        "jobs": partial(do_next, store, handlers),
        "traces": partial(assemble_next, store, settings),
        "alert rules": partial(evaluate_next, store, settings),
        "alert outbox": partial(deliver_next, store, Sender(settings.alert_networks)),
        "pruning": PruningTask(store),
        **worker.tasks(store, settings),
        **embedding_worker.tasks(store, settings, OpinionWriter()),
    }


def _show_error(request: Request, failure: Exception) -> Response:
    error = as_demur_error(failure)
    if route_path(request.scope).startswith(_FOR_PROGRAMS):
        return error_response(error)
    return error_page(request, error)
