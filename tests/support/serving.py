"""Run the review server beside a test."""

import threading
from contextlib import contextmanager

from bnspkid.review.server import Server
from bnspkid.review.stores import open_store


@contextmanager
def served(path, **options):
    server = Server(open_store(path, **options))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.stop()
        thread.join()
