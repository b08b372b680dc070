"""Requests and answers are plain pickles, of which only one is ever on its way."""

import pickle
from io import RawIOBase


def send(link: RawIOBase, message: object) -> None:
    data: bytes | memoryview = pickle.dumps(message)
    while (written := link.write(data) or 0) < len(data):
        data = memoryview(data)[written:]
