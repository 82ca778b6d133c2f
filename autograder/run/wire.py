"""Messages between the judge and a child: one line of JSON each."""

import json
from typing import IO, Any

MAX_BYTES = 32 * 2**20


def send(stream: IO[bytes], message: Any) -> None:
    stream.write(json.dumps(message).encode() + b"\n")
    stream.flush()


def receive(stream: IO[bytes], limit: int = MAX_BYTES) -> Any:
    """Raises ValueError for a message that is cut short, too long or not JSON."""
    return json.loads(stream.readline(limit))
