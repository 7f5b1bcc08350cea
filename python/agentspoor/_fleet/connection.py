"""Connecting to a scheduler, with errors that say what to do.

They are usage errors, because a command's status 1 would say that everything was searched.
"""

import logging
import warnings
from typing import TYPE_CHECKING, Any

from agentspoor._model.errors import UsageError
from agentspoor._model.options import FleetOptions

if TYPE_CHECKING:
    from distributed import Client

# Dask would try a wrong address for 30 seconds.
_PATIENCE = 10.0


def check_limits(options: FleetOptions) -> None:
    timeout, min_hosts = options.get("timeout"), options.get("min_hosts")
    if timeout is not None and not timeout > 0:
        raise UsageError("--timeout must be more than 0 seconds")
    if min_hosts is not None and min_hosts < 1:
        raise UsageError("--min-hosts must be at least 1")
    if min_hosts and options.get("shared"):
        raise UsageError("--min-hosts counts stores, and with --shared there is only one")


def require_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise UsageError(
            "searching a fleet needs Dask; install it with: pip install 'agentspoor[fleet]'"
        ) from None


def silence_dask() -> None:
    """For a command, whose stderr is the account, which names whatever went wrong."""
    require_dask()
    # Dask gives several loggers a level and a handler of their own.
    logging.disable()
    warnings.filterwarnings("ignore", module="distributed")


def _cause(error: BaseException) -> str:
    while error.__cause__ is not None and str(error.__cause__):
        error = error.__cause__
    return getattr(error, "strerror", None) or str(error) or "no answer"


def connect(
    address: str,
    timeout: float | None,
    *,
    tls_ca_file: str | None = None,
    tls_cert: str | None = None,
    tls_key: str | None = None,
) -> "Client":
    """TLS settings that are not given come from Dask's configuration."""
    require_dask()
    from distributed import Client, Security
    from distributed.comm.addressing import get_address_host_port

    if not address.strip():
        raise UsageError("the scheduler's address is empty")
    files = {"tls_ca_file": tls_ca_file, "tls_client_cert": tls_cert, "tls_client_key": tls_key}
    files = {name: file for name, file in files.items() if file}
    security: Any = Security(**files, **({"require_encryption": True} if files else {}))  # type: ignore[no-untyped-call]
    if "://" not in address:
        address = f"{'tls' if security.require_encryption else 'tcp'}://{address}"
    try:
        get_address_host_port(address)
    except (ValueError, NotImplementedError) as error:
        raise UsageError(f"the scheduler's address is not like tcp://HOST:8786: {error}") from None
    if address.startswith("tls://") and not (security.tls_ca_file and security.tls_client_cert):
        raise UsageError(
            f"{address} needs a certificate: give --tls-ca-file, --tls-cert and --tls-key, "
            "or set distributed.comm.tls in Dask's configuration"
        )
    if security.require_encryption and address.startswith("tcp://"):
        raise UsageError(f"TLS is asked for, but {address} is not a tls:// address")
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise UsageError(f"cannot load the TLS certificate or key: {_cause(error)}") from None
    try:
        patience = min(timeout or _PATIENCE, _PATIENCE)
        return Client(address, security=security, timeout=patience, set_as_default=False)  # type: ignore[no-untyped-call]
    except Exception as error:
        raise UsageError(f"cannot reach the scheduler at {address}: {_cause(error)}") from None
