"""review."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bnspkid.cli.console import say


def review(
    source: Annotated[
        Path, Argument(metavar="RESULT_OR_ARCHIVE", help="A .json result, or an archive's folder.")
    ],
    audio: Annotated[
        Path | None, Option(metavar="FILE", help="A result's recording, if it has moved.")
    ] = None,
    port: Annotated[
        int, Option(min=0, max=65535, help="The port on this machine; 0 takes any free one.")
    ] = 0,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Correct names, turns and words in a browser; each correction is saved at once."""
    import threading
    import webbrowser

    from bnspkid.review.server import Server
    from bnspkid.review.stores import open_store

    server = Server(open_store(source, audio), port)
    print(server.url, flush=True)
    say(f"Corrections are saved in {source} as you make them. Press Ctrl+C to stop.")
    if not no_browser:  # some browsers hold the caller until they are closed
        threading.Thread(target=webbrowser.open, args=[server.invitation], daemon=True).start()
    server.run()
