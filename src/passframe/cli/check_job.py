"""One photo's share of `passframe check`, as a worker runs it."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from passframe.cli.check_html import html_entry
from passframe.common.face import Eyes
from passframe.common.output_files import make_folder, open_whole
from passframe.common.profile import Profile
from passframe.common.remote import Remote
from passframe.report_json import ReportJson, report_json

_OVERLAY_NAME = re.compile(r"\.overlay(-\d+)?\.jpg$")


@dataclass(frozen=True)
class CheckJob:
    profile: Profile
    crop: bool
    eyes: Eyes | None
    engine: str
    lang: str
    model_dir: Path | None
    analyzer: Remote | None
    for_html: bool


class Checked(NamedTuple):
    report: ReportJson
    html_entry: dict[str, object]  # empty unless the job is `for_html`


def check_file(job: CheckJob, task: tuple[str, Path | None]) -> Checked:
    # Imported here, so that a parent which only hands out work starts its workers sooner.
    from passframe import api
    from passframe.common.photo import read_photo

    file, overlay = task
    photo = read_photo(file)
    report = api.check(
        photo,
        job.profile,
        crop=job.crop,
        eyes=job.eyes,
        engine=job.engine,
        lang=job.lang,
        model_dir=job.model_dir,
        analyzer=job.analyzer,
    )
    if overlay:
        from passframe.overlay import draw_overlay

        with open_whole(overlay) as picture:
            draw_overlay(photo, report, job.profile).save(picture, "JPEG", quality=90)
    return Checked(report_json(report), html_entry(photo, report, job.profile) if job.for_html else {})


def without_old_overlays(files: list[str], named: tuple[str, ...], folder: Path) -> list[str]:
    """Leave out what an earlier run drew into a subfolder of the photos. What was named is kept."""
    home = folder.resolve()
    if any(Path(path).resolve() == home for path in named):
        return files
    return [
        file
        for file in files
        if not (_OVERLAY_NAME.search(file) and Path(file).parent.resolve() == home) or file in named
    ]


def overlay_paths(files: list[str], folder: Path | None) -> list[Path | None]:
    """A name for each overlay that is neither another's nor a photo's own."""
    if folder is None:
        return [None] * len(files)
    make_folder(folder)
    taken = {Path(file).name.casefold() for file in files}
    counts: Counter[str] = Counter()
    paths: list[Path | None] = []
    for file in files:
        stem = Path(file).stem[:60]  # leaves room for the ending in a 255-byte name
        name = ""
        while not name or name.casefold() in taken:
            count = counts[stem.casefold()] = counts[stem.casefold()] + 1
            name = f"{stem}.overlay{f'-{count}' if count > 1 else ''}.jpg"
        paths.append(folder / name)
    return paths
