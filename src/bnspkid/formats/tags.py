"""The tags of a sound or video file: its title, artist, date, description and so on."""

from pathlib import Path


def read_tags(path: Path) -> dict[str, str]:
    """Return the tags by their names in lower case. Ogg keeps them on the track, not the file."""
    from bnspkid.formats.decoding import opened

    with opened(path) as container:
        holders = [*container.streams.audio[:1], container]
        return {key.lower(): text for each in holders for key, text in each.metadata.items()}
