"""Photos as people save them."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms

import passframe
from passframe.common.errors import BadInputError, PassframeError
from passframe.common.photo import MAX_BYTES, decode, read_photo
from tests.support import encoded, hopper, program, shared

# Off centre, so that a mirrored result cannot pass for the right one.
PORTRAIT = Image.fromarray(hopper()[:500, 90:])
# What a camera stores for each EXIF orientation.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def oriented(orientation, kind="JPEG", image=PORTRAIT):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(image.transpose(STORED[orientation]), kind, exif=exif)


def sixteen_bit(kind):
    return encoded(np.asarray(PORTRAIT.convert("L")).astype(np.uint16) * 257, kind)


FORMS = {
    "progressive": lambda: encoded(PORTRAIT, progressive=True),
    "cmyk": lambda: encoded(PORTRAIT.convert("CMYK")),
    "grey": lambda: encoded(PORTRAIT.convert("L")),
    "mpo": lambda: encoded(PORTRAIT, "MPO", save_all=True, append_images=[PORTRAIT.rotate(180)]),
    "icc": lambda: encoded(
        PORTRAIT, icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    ),
    "damaged icc": lambda: encoded(PORTRAIT, icc_profile=b"not a profile"),
    "png16": lambda: sixteen_bit("PNG"),
    "palette": lambda: encoded(PORTRAIT.quantize(), "PNG"),
    "alpha": lambda: encoded(PORTRAIT.convert("RGBA"), "PNG"),
    "jp2": lambda: encoded(PORTRAIT, "JPEG2000", quality_layers=[15]),
    "j2k": lambda: encoded(PORTRAIT, "JPEG2000", quality_layers=[15], no_jp2=True),
    "avif": lambda: encoded(PORTRAIT, "AVIF", speed=10),
    "pdf": lambda: encoded(PORTRAIT, "PDF", resolution=300, quality=92),
    "webp": lambda: encoded(PORTRAIT, "WEBP"),
    "tiff": lambda: encoded(PORTRAIT, "TIFF", compression="tiff_lzw"),
    "tiff16": lambda: sixteen_bit("TIFF"),
    "bmp": lambda: encoded(PORTRAIT, "BMP"),
    "gif": lambda: encoded(PORTRAIT, "GIF"),
    "pgm": lambda: encoded(PORTRAIT.convert("L"), "PPM"),
    "pgm16": lambda: sixteen_bit("PPM"),
    **{f"exif{number}": lambda number=number: oriented(number) for number in STORED},
    **{f"{kind} exif6": lambda kind=kind: oriented(6, kind) for kind in ("PNG", "TIFF", "WEBP", "AVIF")},
}


def eye_gap(detector, content, scale=1):
    """In eye distances, from the eyes in the plain pixels."""
    wanted, found = detector.detect(np.asarray(PORTRAIT)).face.eyes, detector.detect(content).face.eyes
    points = (np.array([found.image_left, found.image_right]) + 0.5) / scale - 0.5
    return np.hypot(*(points - [wanted.image_left, wanted.image_right]).T).max() / wanted.distance


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_eyes(detector, form):
    assert eye_gap(detector, FORMS[form]()) < 0.03


def test_heic_gives_the_same_eyes(detector, tmp_path):
    PORTRAIT.save(tmp_path / "a.png")
    subprocess.run([program("heif-enc"), "-q", "80", "a.png", "-o", "a.heic"], cwd=tmp_path, check=True)

    assert eye_gap(detector, (tmp_path / "a.heic").read_bytes()) < 0.03


@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_a_large_jpeg_decodes_small_yet_keeps_its_coordinates(detector, orientation):
    large = oriented(orientation, image=PORTRAIT.resize((PORTRAIT.width * 7, PORTRAIT.height * 7)))

    source, view = decode(large, 640)
    assert (source.width, source.height, view.size[1]) == (2954, 3500, 875)
    assert eye_gap(detector, large, scale=7) < 0.03


def test_transparent_parts_become_white_paper():
    assert (decode(encoded(Image.new("RGBA", (8, 8), (9, 9, 9, 0)), "PNG"))[1].pixels == 255).all()


@pytest.mark.parametrize("number", range(9))
def test_the_exif_samples_all_stand_upright(number):
    upright, turned = (
        decode(shared(f"samples/exif/Landscape_{n}.jpg").read_bytes(), 400) for n in (1, number)
    )

    assert (turned[0].width, turned[0].height) == (1800, 1200)
    assert np.abs(upright[1].pixels.astype(int) - turned[1].pixels).mean() < 4


def test_the_colour_samples_come_out_in_srgb():
    def pixels(name):
        return decode(shared(f"samples/{name}").read_bytes())[1].pixels

    assert np.abs(pixels("colour/pil_sample_cmyk.jpg")[0, 0].astype(int) - (255, 13, 25)).max() < 8
    assert 100 < pixels("png/L_16__128x128.png").mean() < 155
    assert pixels("mpo/frame_size_display_p3.mpo").shape == (70, 56, 3)
    assert pixels("heic/arrow.heic").shape == (4032, 3024, 3)
    raw = np.asarray(Image.open(shared("samples/colour/adobe_rgb_xmp_test.jpg")))
    assert np.ptp(pixels("colour/adobe_rgb_xmp_test.jpg"), axis=2).mean() > 1.1 * np.ptp(raw, axis=2).mean()


def png_bomb(side):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(bytes(10**7)))


def jpeg_bomb(side):
    content = bytearray(encoded(PORTRAIT))
    struct.pack_into(">HH", content, content.index(b"\xff\xc0") + 5, side, side)
    return bytes(content)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on address space")
@pytest.mark.parametrize("bomb", [png_bomb(11_000), png_bomb(100_000), jpeg_bomb(65_000)], ids=range(3))
def test_a_bomb_is_refused_under_a_1_gb_cap(bomb, tmp_path):
    (tmp_path / "bomb").write_bytes(bomb)
    capped = 'ulimit -v 1000000; exec "$0" -m passframe check bomb'

    done = subprocess.run(["sh", "-c", capped, sys.executable], cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 2
    assert "120 megapixels" in done.stderr


def test_an_oversized_file_is_refused_before_it_is_read(tmp_path):
    with (tmp_path / "big.jpg").open("wb") as file:
        file.truncate(MAX_BYTES + 1)

    with pytest.raises(BadInputError, match="limit is 50 MB"):
        read_photo(tmp_path / "big.jpg")


@pytest.mark.parametrize(
    "array", [np.zeros((4, 4), np.uint8), np.zeros((4, 4, 3)), np.zeros((0, 4, 3), np.uint8)]
)
def test_an_array_of_another_kind_is_refused(array):
    with pytest.raises(BadInputError, match="uint8 array"):
        decode(array)


def mutations(content, count):
    rng = np.random.default_rng(zlib.crc32(content))
    for _ in range(count):
        changed = np.frombuffer(content, np.uint8).copy()
        places = rng.integers(0, min(len(content), rng.choice([64, 700, 10**6])), rng.integers(1, 6))
        changed[places] = rng.choice([0, 1, 127, 255, rng.integers(256)], len(places))
        yield changed[: rng.integers(len(content)) if rng.random() < 0.15 else None].tobytes()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "kind", ["JPEG", "PNG", "JPEG2000", "WEBP", "TIFF", "BMP", "GIF", "PPM", "HEIF", "AVIF", "PDF"]
)
def test_mutated_files_end_in_pixels_or_a_clear_error(kind):
    small = PORTRAIT.resize((40, 48))
    content = shared("samples/heic/zPug_3.heic").read_bytes() if kind == "HEIF" else oriented(6, kind, small)
    refused = 0
    for changed in mutations(content, 200):
        try:
            assert decode(changed, 640)[1].pixels.shape[2] == 3
        except PassframeError:
            refused += 1

    assert 0 < refused < 200


@pytest.mark.parametrize("size", [(1, 1), (1, 900), (3000, 2), (17, 16)])
@pytest.mark.parametrize("engine", ["landmarks", "cascade"])
def test_a_sliver_has_no_face(size, engine):
    report = passframe.check(encoded(Image.new("RGB", size, "grey"), "PNG"), engine=engine)

    assert report.finding("single_face").outcome == "fail"


@pytest.mark.parametrize("as_file", [False, True])
def test_a_photo_too_long_to_resample_is_refused(as_file):
    strip = np.zeros((2, 33_000, 3), np.uint8)

    with pytest.raises(BadInputError, match="limit is 32,000 pixels a side"):
        passframe.check(encoded(strip) if as_file else strip, eyes=((0, 0), (100, 0)))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_damaged_exif_leaves_the_photo_as_stored(kind):
    source, _ = decode(encoded(PORTRAIT, kind, exif=b"Exif\0\0not a TIFF header"))

    assert (source.width, source.height) == PORTRAIT.size


@pytest.mark.parametrize("samples", [np.float32, np.int32])
def test_samples_with_no_known_white_are_refused_rather_than_read_as_black(samples):
    with pytest.raises(BadInputError, match="8 or 16 bits"):
        decode(encoded(np.ones((8, 8), samples), "TIFF"))


def test_a_path_that_no_file_can_have_is_unreadable():
    with pytest.raises(BadInputError, match="cannot be read"):
        read_photo("a\0b")
