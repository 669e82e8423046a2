"""Retakes the pictures in docs/images: `python -m tests.web.screenshots`. The faces are public domain."""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageEnhance, ImageFilter
from playwright.sync_api import sync_playwright

import passframe
from tests.servers import Served
from tests.support import astronaut, encoded, hopper
from tests.web.support import press, upload

IMAGES = Path(__file__).parents[2] / "docs" / "images"


def save(png, name):
    """With 52 levels a channel, which keeps each under 250 kB."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    image.point(lambda level: 5 * round(level / 5)).save(IMAGES / name, optimize=True)


def portraits():
    """Enlarged, since both originals have fewer pixels than a passport needs."""
    collins = Image.fromarray(astronaut()).crop((110, 0, 340, 270)).resize((690, 810), Image.LANCZOS)
    return {"collins": collins, "hopper": Image.fromarray(hopper()).resize((768, 900), Image.LANCZOS)}


def shoot_page(page, folder):
    with Served("--workers=1", "--gallery", folder / "gallery") as served:
        gallery = passframe.Gallery(matcher=served.address["matcher"])
        gallery.enroll(astronaut(), "P-1956-1119")
        gallery.enroll(hopper(), "P-1906-1209")
        page.goto(served.link)
        page.wait_for_selector("#drop")
        upload(page, encoded(portraits()["collins"]))
        save(page.screenshot(clip={"x": 0, "y": 0, "width": 1200, "height": 752}), "page.png")
        press(page, "Search for duplicates")
        page.wait_for_selector("text=Final result")
        page.get_by_alt_text("The enrolled face").nth(1).wait_for()
        save(page.locator("#duplicates").screenshot(), "duplicates.png")


def shoot_report(page, folder):
    (folder / "photos").mkdir()
    for name, photo in portraits().items():
        photo.save(folder / f"photos/{name}.jpg", quality=92)
        photo.filter(ImageFilter.GaussianBlur(5)).save(folder / f"photos/{name}-blurred.jpg", quality=92)
        ImageEnhance.Brightness(photo).enhance(0.3).save(folder / f"photos/{name}-dark.jpg", quality=92)
    check = "check", "photos", "--crop", "--html", "report.html"
    subprocess.run([sys.executable, "-m", "passframe", *check], cwd=folder, capture_output=True)
    page.goto((folder / "report.html").as_uri())
    save(page.screenshot(full_page=True), "report.png")


if __name__ == "__main__":
    IMAGES.mkdir(exist_ok=True)
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for shoot in (shoot_page, shoot_report):
            shoot(browser.new_page(viewport={"width": 1200, "height": 790}), Path(scratch))
