"""The HTML templates. Everything that is filled into them is escaped."""

from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bnspkid.core.audio import Recording
from bnspkid.core.timeline import clock
from bnspkid.formats.audio import encode_opus
from bnspkid.report.lineup import percent


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("bnspkid.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(clock=clock, percent=percent)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}  # keys stay in order
    return environment


def embedded_sound(recording: Recording | None) -> Markup:
    """Return the recording as Opus in base64; nothing if there is no sound."""
    if recording is None or not recording.duration:
        return Markup()
    return Markup(b64encode(encode_opus(recording)).decode())
