"""The bounds on what clients can make the server hold."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 1024 * 1024
    documents: int = 256  # in one request
    queue: int = 1024  # requests that wait in one lane
    batch: int = 128  # requests in one model call; 1 turns batching off
    client_seconds: int = 30  # to send a request's head, to send its body, or to take the answer
    work_seconds: float = 6  # of processor time for one request
    inline_characters: int = 500  # a request this short, with nothing else to do, is checked on the event loop
