"""Files at the edge of what a worker may spend: costly ones to refuse, and honest ones to read."""

import io
import zlib
from collections.abc import Callable

from matplotlib import cbook
from PIL import Image


def portrait() -> bytes:
    """Grace Hopper, 512×600. Public domain."""
    with cbook.get_sample_data("grace_hopper.jpg") as file:
        return file.read()


def many_scans() -> bytes:
    """A progressive JPEG whose last scan is repeated. Its header gives it away."""
    jpeg = _saved(Image.new("L", (3000, 3000), 128), "JPEG", progressive=True)
    last_scan = jpeg[jpeg.rfind(b"\xff\xc4") : -2]
    return jpeg[:-2] + last_scan * 20_000 + jpeg[-2:]


def much_memory() -> bytes:
    """A PDF whose page is described by 2 GB of spaces. Only unpacking it shows that."""
    packer = zlib.compressobj()
    first, next_ = (packer.compress(b" " * 2**20) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return _pdf(first + next_ * 2000)


def much_time() -> bytes:
    """A PDF that paints its page over 300,000 times. Only rendering it shows that."""
    return _pdf(zlib.compress(b"/Tint gs " + b"0 0 m 600 9 l 590 800 l 9 790 l f\n" * 300_000))


def _pdf(painting: bytes) -> bytes:
    """A page with the portrait, and these deflated commands."""
    resources = b"<</XObject<</Photo 5 0 R>>/ExtGState<</Tint<</ca 0.5>>>>>>"
    picture = b"/Subtype/Image/Width 512/Height 600/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources%b/Contents[6 0 R 4 0 R]>>" % resources,
        _stream(b"/Filter/FlateDecode", painting),
        _stream(picture, portrait()),
        _stream(b"", b"q 256 0 0 300 0 0 cm /Photo Do Q"),
    ]
    numbered = (b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + b"".join(numbered) + b"trailer<</Root 1 0 R>>\n%%EOF"


COSTLY: dict[str, Callable[[], bytes]] = {
    "many_scans.jpg": many_scans,
    "much_memory.pdf": much_memory,
    "much_time.pdf": much_time,
}


def _large(megapixels: float, mode: str, kind: str, **options: object) -> Callable[[], bytes]:
    """The portrait in a quarter of the frame's height, so that its face is decoded a second time, finer."""

    def make() -> bytes:
        side = int(1000 * megapixels**0.5)
        face = Image.open(io.BytesIO(portrait())).resize((side * 512 // 2400, side // 4))
        picture = Image.new("RGB", (side, side), (200, 200, 200))
        picture.paste(face, (side // 3, side // 3))
        return _saved(picture.convert(mode), kind, **options)

    return make


# Each format at the most pixels that the manual allows it.
HONEST: dict[str, Callable[[], bytes]] = {
    "210mp.jpg": _large(210, "RGB", "JPEG"),
    "120mp_progressive.jpg": _large(120, "RGB", "JPEG", progressive=True, subsampling=0),
    "120mp_alpha.png": _large(120, "RGBA", "PNG", compress_level=1),
    "120mp.tif": _large(120, "RGB", "TIFF", compression="tiff_lzw"),
    "40mp.webp": _large(40, "RGB", "WEBP", method=0),
    "70mp.avif": _large(70, "RGB", "AVIF", speed=10),
    "35mp.jp2": _large(35, "RGB", "JPEG2000"),
}


def _saved(picture: Image.Image, kind: str, **options: object) -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def _stream(entries: bytes, content: bytes) -> bytes:
    return b"<<%b/Length %d>>\nstream\n%b\nendstream" % (entries, len(content), content)
