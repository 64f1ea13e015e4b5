"""Pictures in other formats, turned or cut short."""

import io

from PIL import Image


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def turned(image, orientation, kind="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.rotate({3: 180, 6: 90, 8: 270}[orientation], expand=True), kind, exif=exif, quality=92)


def half(data):
    return data[: len(data) // 2]
