"""`demur serve`."""

import os
import signal
import socket
from contextlib import closing, nullcontext

import click
import uvicorn

from demur.accounts.invitations import set_up_link, set_up_notice
from demur.accounts.switch import is_sign_in_required, require_sign_in
from demur.cli import options
from demur.cli.options import option
from demur.embeddings.encoders import describe_model
from demur.errors import DemurError
from demur.settings import load_settings
from demur.storage.engine import describe, parse_url
from demur.storage.store import Store
from demur.web.guards import is_loopback
from demur.web.logs import log_config
from demur.web.prometheus import shared_by_workers

# Background work gets 10 more seconds to stop. Kubernetes allows 30 in all.
_DRAIN_SECONDS = 18
# A worker that is unresponsive this long is killed. Parsing a large body can block a healthy one.
_HUNG_SECONDS = 60


@click.command()
@options.database
@option("--demo", is_flag=True, help="Serve a separate database of invented traffic.")
@option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@option("--port", default=8000, show_default=True, type=click.IntRange(1, 65535), help="The port.")
@option("--workers", default=1, show_default=True, type=click.IntRange(1), help="Processes.")
@option("--root-path", default="", metavar="PATH", help="The prefix that a proxy serves it under.")
@option("--require-auth", is_flag=True, help="Turn sign-in on, for good.")
@option(
    "--trusted-proxies",
    default="127.0.0.1",
    show_default=True,
    metavar="ADDRESSES",
    help="Whose X-Forwarded-For is believed.",
)
def serve(
    database: str,
    demo: bool,
    host: str,
    port: int,
    workers: int,
    root_path: str,
    require_auth: bool,
    trusted_proxies: str,
) -> None:
    """Create or upgrade the database, then serve the dashboard and the API.

    Listening beyond loopback turns sign-in on, as --require-auth does.
    """
    _check_port(host, port)
    if demo:
        database = _demo_database(database)
    # Each worker process builds its own application, from the environment.
    os.environ.update(DEMUR_DATABASE=database, DEMUR_ROOT_PATH=root_path)
    settings = load_settings()
    address = settings.address(host, port)
    # Links in alerts lead to where this server listens, unless a public address was given.
    os.environ["DEMUR_PUBLIC_URL"] = address
    link = prepare(database, needs_sign_in=require_auth or not is_loopback(host))
    click.echo(f"Data: {describe(parse_url(database))}{' (invented)' if demo else ''}")
    click.echo(f"Embeddings: {describe_model(settings)}")
    click.echo(f"demur is at {address}/")
    if link:
        click.echo(set_up_notice(address + link))
    # After shutting down, uvicorn raises the signal again. Treat it as Ctrl-C, which exits 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with shared_by_workers() if workers > 1 else nullcontext():
        uvicorn.run(
            "demur.server:create_worker" if workers > 1 else "demur.server:create_app",
            factory=True,
            host=host,
            port=port,
            workers=workers,
            log_config=log_config(settings),
            log_level="warning",
            access_log=False,
            forwarded_allow_ips=trusted_proxies,
            server_header=False,
            timeout_graceful_shutdown=_DRAIN_SECONDS,
            timeout_worker_healthcheck=_HUNG_SECONDS,
        )


def prepare(database: str, *, needs_sign_in: bool) -> str | None:
    """Migrate, and give the set-up link if sign-in is on and there is no owner."""
    with closing(Store.open(database)) as store:
        if needs_sign_in:
            with store.write() as session:
                require_sign_in(session)
        return set_up_link(store) if is_sign_in_required(store) else None


def _demo_database(database: str) -> str:
    # Imported here, so that an ordinary start does not wait for them.
    from demur.cli.output import progress_bar
    from demur.demo.database import ensure_demo_database

    with progress_bar("Inventing 90 days of traffic"):
        return ensure_demo_database(database)


def _check_port(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise DemurError(f"Cannot listen on {host}:{port}: {reason}. Try another --port.") from None
