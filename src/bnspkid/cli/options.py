"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Recordings = Annotated[
    list[Path], Argument(metavar="AUDIO...", help="Sound or video files.", show_default=False)
]
Voices = Annotated[
    Path | None, Option(metavar="DIR", help="A gallery: a folder of clips for each person.")
]
Names = Annotated[
    Path | None, Option(metavar="FILE", help="The possible people, one a line, with any aliases.")
]
Hints = Annotated[
    Path | None,
    Option(metavar="FILE", help="Likely speakers: a list, show notes or a podcast's feed."),
]
NoScreen = Annotated[bool, Option("--no-screen", help="Leave a video's picture unread.")]
NamesOnly = Annotated[
    bool, Option("--names-only", help="Recognise only the speech around changes of speaker.")
]
SpeechModel = Annotated[
    str | None,
    Option(metavar="MODEL", help="Whisper's size, a hub name or a folder.  [default: by language]"),
]
Captions = Annotated[Path | None, Option(metavar="FILE", help="Timed on-screen text.")]
Language = Annotated[
    str | None, Option(metavar="CODE", help="The language spoken, such as en or fr.")
]
Config = Annotated[str, Option(metavar="NAME|FILE", help="A shipped config or a YAML file.")]
VoiceModel = Annotated[
    str | None, Option(metavar="MODEL", help="auto, builtin, a hub name or a path.")
]
Speakers = Annotated[int | None, Option(metavar="N", help="How many people speak, if you know.")]
KeepNames = Annotated[
    bool, Option("--keep-names", help="Take real names among the given labels as certain.")
]
MinConfidence = Annotated[
    float | None, Option(metavar="P", help="Leave a speaker unnamed below this confidence.")
]
Explain = Annotated[bool, Option("--explain", help="Print the evidence on each speaker.")]
Threads = Annotated[int | None, Option(metavar="N", help="Cores to use.  [default: all]")]
Device = Annotated[str, Option(metavar="cpu|cuda", help="Where the networks run.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
]
Outputs = Annotated[
    list[Path] | None,
    Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write here, in the extension's format; {stem} is each input's name.",
    ),
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
