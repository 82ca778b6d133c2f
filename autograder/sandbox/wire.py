"""Messages between the grader and a child: one line of JSON each."""

import json
import os
import socket
from typing import IO, Any

MAX_BYTES = 32 * 2**20


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes]) -> Any:
    """Raises ValueError for a message that is cut short, too long or not JSON."""
    return json.loads(stream.readline(MAX_BYTES))


def socket_of(stream: IO[bytes]) -> socket.socket:
    """A second handle on the connection to a forked child, which the caller closes."""
    return socket.socket(fileno=os.dup(stream.fileno()))
