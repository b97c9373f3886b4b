"""name."""

import json
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from bnspkid.cli import options as o
from bnspkid.cli.console import complain, say
from bnspkid.core.errors import InputError

if TYPE_CHECKING:
    from bnspkid.core.result import Result


def name(
    transcripts: Annotated[
        list[Path],
        Argument(metavar="TRANSCRIPT...", help="Files whose words have speakers; - is stdin."),
    ],
    names: o.Names = None,
    hints: o.Hints = None,
    captions: o.Captions = None,
    language: o.Language = None,
    keep_names: o.KeepNames = False,
    min_confidence: o.MinConfidence = None,
    config: o.Config = "default",
    explain: o.Explain = False,
    same_format: Annotated[
        bool,
        Option("--same-format", help="Write the input again with only its labels changed."),
    ] = False,
    as_json: Annotated[
        bool, Option("--json", help="Print each label's name and confidence as JSON.")
    ] = False,
    output: o.Outputs = None,
) -> None:
    """Name the speakers of transcripts, with no audio."""
    from bnspkid.cli.batch import run_batch
    from bnspkid.formats import table
    from bnspkid.pipeline.api import configured
    from bnspkid.pipeline.inputs import with_stems
    from bnspkid.pipeline.material import transcript_material
    from bnspkid.pipeline.pipeline import Pipeline
    from bnspkid.pipeline.show import Show

    outputs, inputs = output or [], [*transcripts, names, hints, captions]
    if as_json + explain + (same_format and not outputs) > 1:
        raise InputError("--json, --explain and --same-format without -o all print; choose one")
    if same_format:
        _check_copies(transcripts, outputs, inputs)
    settings = configured(config, None, min_confidence)
    pipeline = Pipeline(settings, language=language, keep_names=keep_names)
    files: dict[Path, tuple[bytes, list[Result]]] = {}
    failed = False
    for path in transcripts:
        try:
            content = table.content_to_rename(path) if same_format else b""
            files[path] = content, table.parse(content, path) if same_format else table.read(path)
        except InputError as error:
            complain(error)
            failed = True
    shows = [(path, *each) for path, (_, own) in files.items() for each in with_stems(path, own)]
    named: dict[Path, list[tuple[Result, Result]]] = {path: [] for path in files}

    def work(path: Path, stem: str, show: "Result") -> Show:
        material = transcript_material(
            show, captions, names=names, hints=hints, stem=stem, alone=len(shows) == 1
        )
        result = pipeline.run(material)
        if as_json or same_format:
            named[path].append((show, result))
        for note in result.notes if quiet else ():
            say(f"note: {result.uri}: {note}")
        return Show.of(result)

    quiet = as_json or (same_format and not explain)
    jobs = [(stem, partial(work, path, stem, show)) for path, stem, show in shows]
    try:
        run_batch(jobs, [] if same_format else outputs, inputs, explain=explain, quiet=quiet)
    except Exit:
        failed = True
    for path, (content, own) in files.items() if same_format else ():
        try:
            if len(named[path]) == len(own):
                _write_copy(path, content, named[path], outputs)
        except InputError as error:
            complain(error)
            failed = True
    if as_json and any(named.values()):
        _print_labels(named, several=len(shows) > 1 or len(transcripts) > 1)
    if failed:
        raise Exit(2)


def _check_copies(
    transcripts: Sequence[Path], outputs: Sequence[Path], inputs: Sequence[object]
) -> None:
    from bnspkid.formats import table
    from bnspkid.pipeline.api import files_among
    from bnspkid.pipeline.inputs import for_stem

    copies = [(path, for_stem(out, table.stem_of(path))) for path in transcripts for out in outputs]
    if (transcripts[1:] and not outputs) or len({copy for _, copy in copies}) < len(copies):
        raise InputError("--same-format writes a file for each input; give -o with {stem} in it")
    for path, copy in copies:
        kinds = {table.FORMATS.get(table.extension_of(each)) for each in (path, copy)}
        if len({kind.module for kind in kinds if kind}) > 1:
            raise InputError(
                f"{copy}: --same-format keeps the format of {path}; end the name in {path.suffix}"
            )
        table.check_destination(copy, inputs=files_among(inputs, table.stem_of(path)))


def _write_copy(
    path: Path, content: bytes, named: Sequence[tuple["Result", "Result"]], outputs: Sequence[Path]
) -> None:
    from bnspkid.formats import document, table
    from bnspkid.formats.renaming import with_names
    from bnspkid.pipeline.inputs import for_stem, speakers_by_label
    from bnspkid.storage.atomic import write_atomically

    if any(given.speakers for given, _ in named):  # a result of ours
        copy = document.render([result for _, result in named]).encode()
    else:
        names = {
            given.uri: {
                label: speaker.name
                for label, speaker in speakers_by_label(given, result).items()
                if speaker.name
            }
            for given, result in named
        }
        copy = with_names(content, path, names)
        unlabelled = (n for own in names.values() for k, n in own.items() if "unknown#" in k)
        for name in dict.fromkeys(unlabelled):
            say(f"note: {table.name_of(path)} has no label for {name}; -o FILE.srt writes one")
    for output in outputs:
        write_atomically(for_stem(output, table.stem_of(path)), copy)
    if not outputs:
        sys.stdout.flush()
        sys.stdout.buffer.write(copy)


def _print_labels(named: Mapping[Path, Sequence[tuple["Result", "Result"]]], several: bool) -> None:
    from bnspkid.pipeline.inputs import speakers_by_label

    uris = [given.uri for own in named.values() for given, _ in own]
    shows = {
        given.uri if uris.count(given.uri) == 1 else f"{path}: {given.uri}": {
            label: {"name": speaker.name, "confidence": speaker.confidence}
            for label, speaker in speakers_by_label(given, result).items()
        }
        for path, own in named.items()
        for given, result in own
    }
    print(json.dumps(shows if several else next(iter(shows.values())), indent=2))
