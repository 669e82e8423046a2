"""Files as scanners, cameras and editors write them, and files that only pose as photos."""

import base64
import io
import struct
import subprocess

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from passframe.common.errors import BadInputError
from passframe.common.photo import decode
from tests.support import encoded, hopper, program, shared

PORTRAIT = Image.fromarray(hopper()[100:340, 160:360])


def error_of(content, wanted=PORTRAIT):
    return np.abs(decode(content)[1].pixels.astype(int) - wanted).mean()


def refusal(content):
    with pytest.raises(BadInputError) as caught:
        decode(content)
    return caught.value


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixels(options):
    whole = encoded(PORTRAIT, **options)

    assert np.array_equal(decode(whole[:-2])[1].pixels, decode(whole)[1].pixels)
    for lost in (40, len(whole) // 2):
        assert "cut short" in refusal(whole[:-lost]).cause


def test_a_video_after_a_jpeg_is_passed_over():
    assert error_of(encoded(PORTRAIT, progressive=True) + np.random.default_rng(0).bytes(300_000)) < 3


def test_a_png_may_hold_an_editors_long_history():
    history = PngImagePlugin.PngInfo()
    history.add_itxt("XML:com.adobe.xmp", "<li>saved</li>" * 150_000, zip=True)

    assert error_of(encoded(PORTRAIT, "PNG", pnginfo=history)) == 0


def test_a_16_bit_colour_ppm_keeps_its_colours():
    samples = (np.asarray(PORTRAIT).astype(np.uint16) * 257).astype(">u2")

    assert error_of(b"P6 200 240 65535\n" + samples.tobytes()) == 0


def grey_jpeg_stating(width, height):
    """Flat grey blocks all have the same code, so a strip's data can be repeated to fill any height."""
    strip = bytearray(encoded(Image.new("L", (width, 8), 128)))
    struct.pack_into(">H", strip, strip.index(b"\xff\xc0") + 5, height)
    start = strip.index(b"\xff\xda") + 10
    return bytes(strip[:start] + strip[start:-2] * (height // 8) + strip[-2:])


def test_a_jpeg_of_200_megapixels_is_read_at_a_reduced_scale_and_a_larger_one_refused():
    source, view = decode(grey_jpeg_stating(12_288, 16_384), 640)

    assert (source.width, source.height, view.size) == (12_288, 16_384, (768, 1024))
    assert "210 for a JPEG" in refusal(grey_jpeg_stating(12_288, 17_200)).cause


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
@pytest.mark.parametrize(
    ("size", "dpi"),
    [((400, 240), (600, 300)), ((200, 288), (300, 360)), ((200, 240), (300, 301)), ((200, 240), (300, 72))],
)
def test_pixels_are_made_square_unless_the_resolutions_are_near_or_absurd(kind, size, dpi):
    assert error_of(encoded(PORTRAIT.resize(size, Image.Resampling.LANCZOS), kind, dpi=dpi)) < 3


@pytest.mark.parametrize(("clear_rows", "cut_out"), [(0, False), (10, False), (14, True)])
def test_a_photo_is_a_cut_out_once_a_twentieth_is_transparent(clear_rows, cut_out):
    pixels = np.array(PORTRAIT.convert("RGBA"))
    pixels[:clear_rows, :, 3] = 0

    assert decode(encoded(pixels, "PNG"))[0].cut_out is cut_out


def adobe_rgb():
    profile = Image.open(shared("samples/colour/adobe_rgb_xmp_test.jpg")).info["icc_profile"]
    converted = ImageCms.profileToProfile(PORTRAIT, ImageCms.createProfile("sRGB"), io.BytesIO(profile))
    return Image.fromarray(np.asarray(converted)), profile


def test_adobe_rgb_stated_by_exif_alone_comes_out_in_srgb():
    image, _ = adobe_rgb()
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 0xFFFF, 0xA005: {1: "R03"}}

    assert error_of(encoded(image, "PNG", exif=exif)) < 1 < 3 < error_of(encoded(image, "PNG"))


def test_a_profile_inside_a_jp2_is_applied():
    image, profile = adobe_rgb()
    plain = encoded(image, "JPEG2000")
    header, colour = plain.index(b"jp2h") - 4, plain.index(b"colr") - 4
    box = struct.pack(">I4s3B", 11 + len(profile), b"colr", 2, 0, 0) + profile
    length = (int.from_bytes(plain[header : header + 4]) + len(box) - 15).to_bytes(4)

    assert error_of(plain[:header] + length + plain[header + 4 : colour] + box + plain[colour + 15 :]) < 1


def with_code_points(kind, pixels, primaries, curve, folder):
    if kind == "PNG":
        chunks = PngImagePlugin.PngInfo()
        chunks.add(b"cICP", bytes([primaries, curve, 0, 1]))
        return encoded(pixels, kind, pnginfo=chunks)
    if kind == "AVIF":
        plain = encoded(pixels, kind, quality=100, subsampling="4:4:4", speed=10)
        return plain.replace(b"nclx\0\1\0\x0d", b"nclx" + struct.pack(">HH", primaries, curve))
    # This encoder writes a colour box only for an ICC profile, so that box is overwritten.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    (folder / "a.png").write_bytes(encoded(pixels, "PNG", icc_profile=profile))
    subprocess.run([program("heif-enc"), "-q", "95", "a.png", "-o", "a.heic"], cwd=folder, check=True)
    box = b"nclx" + struct.pack(">HHHB", primaries, curve, 6, 0x80)
    return (folder / "a.heic").read_bytes().replace(b"prof" + profile[:7], box)


@pytest.mark.parametrize("kind", ["PNG", "AVIF", "HEIF"])
def test_display_p3_is_converted_and_hdr_refused_by_name(kind, tmp_path):
    srgb_red_in_p3 = np.full((64, 64, 3), (234, 51, 35), np.uint8)  # CSS Color 4's worked example

    red = decode(with_code_points(kind, srgb_red_in_p3, 12, 13, tmp_path))[1].pixels

    assert np.abs(red[32, 32].astype(int) - (255, 0, 0)).max() <= 6
    for curve, name in ((16, "HDR (PQ)"), (18, "HDR (HLG)")):
        assert name in refusal(with_code_points(kind, srgb_red_in_p3, 9, curve, tmp_path)).cause


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"\xff\x0a" + bytes(50), "JPEG XL"),
        (b"8BPS" + bytes(50), "Photoshop"),
        (b"PK\3\4" + bytes(50), "ZIP"),
        (b"\0\0\0\x14ftypqt  " + bytes(50), "video"),
        (b"\0\0\0\x18ftypcrx " + bytes(50), "raw file"),
        (b"<!DOCTYPE html><title>Sign in</title>", "web page"),
        (b'<?xml version="1.0"?>\n<svg/>', "SVG"),
        (b"data:image/jpeg;base64," + base64.b64encode(encoded(PORTRAIT)), "data URI"),
        (base64.b64encode(encoded(PORTRAIT)), "base64"),
        (encoded(PORTRAIT, "TIFF", tiffinfo={50706: b"\1\4\0\0"}), "raw file"),
        (encoded(PORTRAIT, "TIFF", tiffinfo={254: 1}), "raw file"),
        (b"%PDF-1.4\n" + bytes(50), "PDF is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_by_its_name(content, name):
    error = refusal(content)

    assert (error.reason, name in error.cause) == ("UNREADABLE_IMAGE", True)


def pdf_of(*pages, turn=0, cut=None):
    """Each page is None for a blank one, or its size and the matrix that places the portrait on it."""
    document, file = pdfium.PdfDocument.new(), io.BytesIO()
    for size, matrix in (page or ((100, 100), None) for page in pages):
        page = document.new_page(*size)
        if matrix:
            picture = pdfium.PdfImage.new(document)
            picture.load_jpeg(io.BytesIO(encoded(PORTRAIT)[:cut]))
            picture.set_matrix(pdfium.PdfMatrix(*matrix))
            page.insert_obj(picture)
            page.gen_content()
        page.set_rotation(turn)
    document.save(file)
    return file.getvalue()


FULL_PAGE = (50, 60), (50, 0, 0, 60, 0, 0)  # 288 dpi


@pytest.mark.parametrize("turn", [0, 90, 180])
def test_a_pdf_is_read_as_a_viewer_shows_it_at_its_pictures_resolution(turn):
    pdf = pdf_of(None, FULL_PAGE, turn=turn)
    source, _ = decode(pdf)

    assert error_of(pdf, PORTRAIT.rotate(-turn, expand=True)) < 3
    assert (source.format, round(source.dpi), source.byte_count) == ("PDF", 288, len(pdf))
    assert source.quantisation == decode(encoded(PORTRAIT))[0].quantisation


def test_a_picture_placed_on_a_page_comes_with_the_page():
    page = Image.new("RGB", (600, 600), "white")
    page.paste(PORTRAIT, (100, 160))
    pdf = pdf_of(((144, 144), (48, 0, 0, 57.6, 24, 48)))

    assert error_of(pdf, page) < 1
    assert decode(pdf, 150)[1].size == (150, 150)


@pytest.mark.parametrize("page", [FULL_PAGE, ((144, 144), (48, 0, 0, 57.6, 24, 48))])
def test_a_pdfs_picture_may_lack_its_end_marker_but_no_pixels(page):
    assert decode(pdf_of(page, cut=-2))[0].format == "PDF"
    assert "cut short" in refusal(pdf_of(page, cut=-500)).cause


def test_a_picture_between_the_pages_pixels_is_not_blurred():
    pixels = decode(pdf_of(((144, 144), (48, 0, 0, 57.6, 24.12, 48.12))))[1].pixels

    steps = [
        np.abs(np.diff(np.asarray(one, int), axis=1)).mean() for one in (pixels[165:395, 105:295], PORTRAIT)
    ]
    assert steps[0] > 0.95 * steps[1]


def test_a_fine_picture_does_not_make_a_huge_page():
    source, _ = decode(pdf_of(((595, 842), (2, 0, 0, 2.4, 24, 48))), 640)

    assert round(source.dpi, -1) == 600


@pytest.mark.parametrize(
    ("pages", "cause"), [([None], "no picture"), ([FULL_PAGE] * 2, "on 2 pages"), ([None] * 21, "21 pages")]
)
def test_a_pdf_without_exactly_one_page_of_pictures_is_refused(pages, cause):
    assert cause in refusal(pdf_of(*pages)).cause


def codestream(side, tile=None, block=None):
    """A tiny JPEG 2000 whose header states another size, with padding so that its length is no clue."""
    stream = bytearray(encoded(Image.new("RGB", (64, 64)), "JPEG2000", no_jp2=True))
    struct.pack_into(">II8xII", stream, 8, side, side, tile or side, tile or side)
    if block is not None:
        struct.pack_into("BB", stream, stream.index(b"\xff\x52") + 10, block, block)
    return bytes(stream) + bytes(30_000)


def progressive_stating(side, subsampling):
    jpeg = bytearray(encoded(PORTRAIT, progressive=True, subsampling=subsampling))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc2") + 5, side, side)
    return bytes(jpeg)


def repeated_scans(count):
    jpeg = encoded(PORTRAIT, progressive=True)
    return jpeg[:-2] + jpeg[jpeg.rindex(b"\xff\xc4") : -2] * count + jpeg[-2:]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (codestream(5920), "pixels in JPEG2000"),
        (progressive_stating(11_000, "4:4:4"), "progressive samples"),
        (codestream(4000, tile=32), "tiles"),
        (codestream(2000, block=0), "code blocks"),
        (repeated_scans(23), "33 progressive scans"),
        (b"P3 2000 1001 255\n" + b"1 " * 1000, "unusual PPM"),
        (b"GIF89a\0\x20\0\x20" + encoded(Image.new("P", (4, 4)), "GIF")[10:], "pixels for each byte"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_small_file_that_is_costly_to_decode_is_refused_from_its_header(content, cause):
    error = refusal(content)

    assert (error.reason, cause in error.cause) == ("IMAGE_TOO_COSTLY", True)


def test_the_most_scans_allowed_are_read():
    assert decode(repeated_scans(22))[1].size == PORTRAIT.size
