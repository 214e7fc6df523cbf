"""Writes one known pattern in many encodings, with other people's encoders.

Run it in this folder. It needs NumPy, Pillow, pillow-heif and tifffile, libtiff's tiffcp,
and libjpeg-turbo's cjpeg. A file's name starts with what it shows
and with the bits that it keeps, which is all that formats_test.go goes by.
"""

import io
import os
import struct
import subprocess

import numpy as np
import pillow_heif
import tifffile
from PIL import Image

y, x = np.mgrid[:19, :21]


def pattern(*channels):
    planes = [0.5 + 0.4 * np.sin(0.11 * x + 0.04 * (c + 1) * y + c) for c in channels]
    return np.stack(planes, -1).squeeze()


def quantized(values, dtype):
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    return np.round(values * float(np.iinfo(dtype).max)).astype(dtype)


def tiff(name, values, dtype, *recode, **options):
    options.setdefault("metadata", None)
    tifffile.imwrite(name, quantized(values, dtype), **options)
    if recode:
        subprocess.run(["tiffcp", *recode, name, "recoded"], check=True)
        os.replace("recoded", name)


def pillow(values, mode=None):
    return Image.fromarray(quantized(values, "u1"), mode)


def encoded(image, format, **options):
    image.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def write(name, data):
    with open(name, "wb") as file:
        file.write(data)


def cjpeg(name, values, *options):
    source = encoded(pillow(values), "PPM")
    subprocess.run(["cjpeg", "-quality", "98", *options, "-outfile", name], input=source, check=True)


gray, rgb, rgba = pattern(0), pattern(0, 1, 2), pattern(0, 1, 2, 3)
planar = np.moveaxis(rgb, -1, 0)

tiff("gray-16-big-endian.tif", gray, "u2", byteorder=">")
tiff("gray-16-bigtiff.tif", gray, "u2", bigtiff=True, rowsperstrip=4)
tiff("gray-16-lzw-predictor.tif", gray, "u2", "-c", "lzw:2", "-B", "-r", "5")
tiff("gray-16-zstd.tif", gray, "u2", "-c", "zstd")
tiff("gray-15-signed.tif", gray, "i2", compression="zlib", predictor=2)
tiff("gray-22-uint32.tif", gray, "u4")
tiff("gray-22-int64.tif", gray, "i8", compression="zlib")
tiff("gray-11-half.tif", gray, "f2")
tiff("gray-22-float.tif", gray, "f4", byteorder=">")
tiff("gray-22-double.tif", gray, "f8", "-c", "zip:3")
tiff("gray-8-white-is-zero.tif", 1 - gray, "u1", photometric="miniswhite", software=False)
tiff("gray-8-fill-order.tif", gray, "u1", "-c", "lzw", "-f", "lsb2msb")
tiff("gray-8-packbits.tif", gray, "u1", "-c", "packbits")
tiff("gray-8-rotated.tif", np.rot90(gray), "u1", extratags=[(274, "H", 1, 6)])
tiff("rgb-22-float-predictor.tif", rgb, "f4", "-c", "lzw:3", photometric="rgb")
tiff("rgb-16-planar-tiles.tif", planar, "u2", photometric="rgb", planarconfig="separate", tile=(16, 16), compression="zlib")
tiff("rgb-8-tiles.tif", rgb, "u1", "-c", "lzw:2", "-t", "-w", "16", "-l", "16")
tiff("rgb-3-jpeg.tif", rgb, "u1", "-c", "jpeg:98", "-r", "16")
tiff("rgb-5-jpeg-tiles.tif", rgb, "u1", "-c", "jpeg:r:100", "-t", "-w", "16", "-l", "16")
tiff("alpha-7-straight.tif", rgba, "u1", photometric="rgb", extrasamples=["unassalpha"], software=False)
premultiplied = np.dstack([rgb * rgba[..., 3:], rgba[..., 3]])
tiff("alpha-15-premultiplied.tif", premultiplied, "u2", photometric="rgb", extrasamples=["assocalpha"], software=False)
inks = np.dstack([1 - rgb / 0.9, np.full_like(gray, 0.1)])
tiff("rgb-7-cmyk.tif", inks, "u1", photometric="separated", software=False)
Image.fromarray(gray > 0.5).save("bilevel-22-group4.tif", compression="group4")
with tifffile.TiffWriter("gray-8-preview-first.tif") as writer:
    writer.write(quantized(gray[::4, ::4], "u1"), subfiletype=1, metadata=None)
    writer.write(quantized(gray, "u1"), metadata=None)
noise = np.random.default_rng(1).random((70, 70))
tiff("long-lzw.tif", np.vstack([noise, 0 * noise]), "u1", "-c", "lzw", "-r", "140")

# Twelve bits packed two samples to three bytes, which tifffile cannot write itself.
bits = np.unpackbits(np.round(gray * 4095).astype(">u2").view("u1")).reshape(19, 21, 16)[..., 4:]
tifffile.imwrite("gray-12-packed.tif", np.packbits(bits.reshape(19, -1), axis=1), metadata=None)
with tifffile.TiffFile("gray-12-packed.tif", mode="r+") as file:
    file.pages[0].tags["ImageWidth"].overwrite(21)
    file.pages[0].tags["BitsPerSample"].overwrite(12)

# Picture t of a stack shows the patterns 2t and 2t + 1.
stack = np.moveaxis(pattern(*range(6)), -1, 0).reshape(3, 2, 19, 21)
tiff("stack-8-imagej.tif", stack, "u1", imagej=True, metadata={"axes": "TCYX"})
tiff("stack-8-imagej-one-directory.tif", stack, "u1", imagej=True, truncate=True, metadata={"axes": "ZCYX"})
tiff("stack-8-ome.tif", stack.swapaxes(0, 1), "u1", ome=True, photometric="minisblack", metadata={"axes": "CZYX", "UUID": "0"})
tiff("stack-8-samples.tif", np.moveaxis(stack, 1, -1), "u1", photometric="minisblack", planarconfig="contig", extrasamples=[0])
with tifffile.TiffWriter("stack-8-ome-positions.tif", ome=True) as writer:
    writer.write(quantized(stack[0], "u1"), metadata={"axes": "CYX", "UUID": "0"})
    writer.write(quantized(stack[1:].swapaxes(0, 1), "u1"), photometric="minisblack", metadata={"axes": "CZYX"})
tiff("pages-8-truncated.tif", stack[:, 0], "u1", photometric="minisblack", truncate=True, metadata={})
planes = [(33629, "2I", 3, [1] * 6)]  # MetaMorph's tag, with a value for each plane
tiff("pages-8-metamorph.stk", stack[:, 0], "u1", photometric="minisblack", truncate=True, metadata={}, extratags=planes)
with tifffile.TiffFile("pages-8-metamorph.stk", mode="r+") as file:
    file.pages[0].tags["ImageDescription"].overwrite("Exposure: 50 ms")
tifffile.imwrite("sparse.tif", iter([np.full((16, 16), 255, "u1"), None]), shape=(16, 32), dtype="u1", tile=(16, 16))
Image.fromarray(gray > 0.5).convert("P").save("bilevel-22-palette.tif")
tiff("gray-8-from-a-stack.tif", gray, "u1", description="ImageJ=1.54\nimages=6\nchannels=2\n")


def retag(name, **tags):
    with tifffile.TiffFile(name, mode="r+") as file:
        for tag, value in tags.items():
            file.pages[0].tags[tag].overwrite(value)


def ome(name, planes, sizes, tiff_data):
    pixels = f'<Pixels DimensionOrder="XYCZT" Type="uint8" SizeX="21" SizeY="19" {sizes}>{tiff_data}</Pixels>'
    text = f'<?xml version="1.0" encoding="ISO-8859-1"?><OME UUID="urn:uuid:1"><Image>{pixels}</Image></OME>'
    tiff(name, planes.reshape(-1, 19, 21), "u1", photometric="minisblack", description=text)


# Display tables, which must not be applied.
rainbow = np.random.default_rng(2).integers(256, size=(3, 256)).astype("u2") << 8
tiff("gray-8-imagej-table.tif", gray, "u1", photometric="palette", colormap=rainbow, software=False, description="ImageJ=1.54\n")
tiff("gray-16-imagej-inverted.tif", gray, "u2", photometric="miniswhite", software=False, description="ImageJ=1.54\n")
tiff("pages-8-imagej-table.tif", stack[:, 0], "u1", imagej=True, colormap=rainbow, metadata={"axes": "ZYX"})
tiff("stack-8-imagej-inverted.tif", stack, "u2", imagej=True, metadata={"axes": "ZCYX"})
retag("stack-8-imagej-inverted.tif", PhotometricInterpretation=0)

# Descriptions of the axes.
minisblack = {"photometric": "minisblack"}
order = "ImageJ=1.54\nimages=6\nchannels=2\nslices=3\norder=zct\n"
tiff("stack-8-imagej-order.tif", stack.swapaxes(0, 1), "u1", description=order, **minisblack)
tiff("stack-8-shaped.tif", stack, "u1", description="a remark", metadata={"axes": "TCYX"})
tiff("stack-8-shaped-channels-first.tif", stack.swapaxes(0, 1), "u1", photometric="rgb", planarconfig="separate", metadata={"axes": "CTYX"})
tiff("stack-8-shaped-channels-last.tif", np.moveaxis(stack, 1, -1), "u1", metadata={"axes": "TYXC"}, **minisblack)
tiff("pages-8-shaped-as-rgb.tif", np.moveaxis(stack[:, 0], 0, -1), "u1", photometric="rgb", metadata={"axes": "YXT"})
tiff("stack-8-shaped-lines.tif", stack.transpose(2, 1, 0, 3), "u1", metadata={"axes": "YCTX"}, **minisblack)
tiff("refused-interleaves.tif", np.zeros((2, 2, 65)), "u1", metadata={"axes": "YXT"}, **minisblack)
with tifffile.TiffWriter("stack-8-shaped-series.tif") as writer:
    writer.write(quantized(stack[0], "u1"), metadata={"axes": "CYX"})
    writer.write(quantized(stack[0, :, ::2, ::2], "u1"), subfiletype=1, metadata={"axes": "CYX"})
    writer.write(quantized(stack[1:], "u1"), truncate=True, metadata={"axes": "TCYX"})
with tifffile.TiffWriter("stack-8-ome-pyramid.tif", ome=True) as writer:
    writer.write(quantized(stack, "u1"), subifds=1, metadata={"axes": "TCYX", "UUID": "0"})
    writer.write(quantized(stack[..., ::2, ::2], "u1"), subfiletype=1)
    writer.write(quantized(rgb[::4, ::4], "u1"), metadata={"Name": "thumbnail"})
ome("stack-8-ome-stopped-early.tif", stack, 'SizeC="2" SizeZ="1" SizeT="9"', '<TiffData PlaneCount="6"/>')
backwards = "".join(f'<TiffData IFD="{5 - i}" FirstC="{i % 2}" FirstZ="{i // 2}"/>' for i in range(6))
ome("stack-8-ome-tiffdata.tif", stack[::-1, ::-1], 'SizeC="2" SizeZ="3" SizeT="1"', backwards)
halves = "".join(f'<TiffData FirstT="{3 * i}" PlaneCount="6"><UUID>urn:uuid:{i}</UUID></TiffData>' for i in range(2))
ome("stack-8-ome-second-file.tif", stack, 'SizeC="2" SizeZ="1" SizeT="6"', halves)
ome("refused-channels.tif", stack[:2, 0], 'SizeC="2" SizeZ="1" SizeT="2"', '<TiffData IFD="0"/><TiffData IFD="1" FirstT="1"/>')

# channels-N has N channels that are not colours, each with its own pattern.
separate = {"photometric": "rgb", "planarconfig": "separate"}
many = np.moveaxis(pattern(*range(33)), -1, 0)
tiff("channels-4-as-rgba.tif", many[:4], "u1", metadata={}, **separate)
tiff("channels-4-as-deep-rgba.tif", many[:4], "u2", software=False, **separate)
tiff("channels-3-named.tif", many[:3], "u1", metadata={"axes": "CYX"}, **separate)
tiff("channels-33-zeiss.lsm", many, "u1", software=False, extrasamples=[0] * 30, **separate)
tiff("channels-2-zeiss.lsm", many[:2], "u1", software=False, planarconfig="separate", extrasamples=[0], **minisblack)
retag("channels-2-zeiss.lsm", PhotometricInterpretation=2)
# Zeiss gives the lengths before compression, and may store two depths by their offset.
zeiss = {"software": False, "planarconfig": "separate", "extrasamples": [0], "extratags": [(34411, "B", 8, bytes([16, 0] * 4))]}
tiff("channels-2-zeiss-lzw.lsm", many[:2], "u2", compression="lzw", **zeiss, **minisblack)
with tifffile.TiffFile("channels-2-zeiss-lzw.lsm") as file:
    depths = (file.pages[0].tags[34411].valueoffset, 0)
retag("channels-2-zeiss-lzw.lsm", PhotometricInterpretation=2, StripByteCounts=(2 * 19 * 21,) * 2, BitsPerSample=depths)
with open("channels-2-zeiss-lzw.lsm", "rb") as file:  # tifffile cannot open it once it has Zeiss's tag.
    data = file.read().replace(struct.pack("<HH", 34411, 1), struct.pack("<HH", 34412, 1), 1)
write("channels-2-zeiss-lzw.lsm", data)

tiff("gray-22-no-data-unused.tif", gray, "f4", extratags=[(42113, "s", 0, "-9999")])
tiff("refused-no-data.tif", np.where(x == 3, -9999, gray), "f4", extratags=[(42113, "s", 0, "-9999")])

# A white drawing, whose opacity is the pattern.
drawing = np.dstack([np.ones_like(rgb), gray])
pillow(drawing).save("gray-8-white-drawing.png")
pillow(drawing).save("gray-8-white-drawing.tif")

cjpeg("gray-6-baseline.jpg", gray)
cjpeg("gray-6-sampled.jpg", gray, "-sample", "2x2", "-progressive")
cjpeg("rgb-5-444-restarts.jpg", rgb, "-sample", "1x1", "-restart", "1B")
cjpeg("rgb-4-420-progressive.jpg", rgb, "-progressive", "-restart", "1")
cjpeg("rgb-4-422.jpg", rgb, "-sample", "2x1", "-optimize")
cjpeg("rgb-6-untransformed.jpg", rgb, "-rgb")
pillow(inks, "CMYK").save("rgb-5-cmyk.jpg", quality=98)
webcam = encoded(pillow(rgb), "JPEG", quality=98, subsampling=0)
write("rgb-5-no-tables.jpg", webcam[: webcam.index(b"\xff\xc4")] + webcam[webcam.index(b"\xff\xda") :])

stored = {2: np.fliplr(gray), 3: np.rot90(gray, 2), 4: np.flipud(gray), 5: gray.T}
stored |= {6: np.rot90(gray), 7: np.rot90(gray, 2).T, 8: np.rot90(gray, -1)}
for orientation, values in stored.items():
    exif = Image.Exif()
    exif[274] = orientation
    pillow(values).save(f"gray-8-orientation{orientation}.png", exif=exif)
pillow(values).save("gray-8-orientation.webp", exif=exif, lossless=True)
xmp = b"http://ns.adobe.com/xap/1.0/\0<x/>"
turned = encoded(pillow(values), "JPEG", quality=98, exif=exif)
write("gray-6-orientation-behind-xmp.jpg", turned[:2] + struct.pack(">HH", 0xFFE1, len(xmp) + 2) + xmp + turned[2:])

pillow(rgba).save("alpha-7-rgba.png")
pillow(rgba).save("alpha-4-lossy.webp", quality=100)
pillow(rgb).save("rgb-4-lossy.webp", quality=100)
pillow(gray).save("gray-8-palette.gif")
pillow(gray).save("gray-8-palette.bmp")
Image.fromarray(quantized(gray, "u2")).save("gray-16-deep.png")
Image.fromarray(quantized(gray, "u2")).save("gray-16-deep.pgm")
pillow(rgb).save("rgb-8-raw.ppm")
Image.fromarray(gray > 0.5).save("bilevel-22-raw.pbm")

for extension in ["gif", "png", "webp"]:
    pillow(gray).save(f"refused-animated.{extension}", save_all=True, append_images=[pillow(1 - gray)])
cjpeg("refused-arithmetic.jpg", gray, "-arithmetic")
tiff("refused-NaN.tif", np.where(x == 3, np.nan, gray), "f4")
tiff("refused-Lab.tif", rgb, "u1", photometric="cielab")

# HEIC and AVIF. The encoders turn an EXIF orientation into irot and imir, and crop odd sizes by clap.
pillow_heif.register_heif_opener()
for orientation in [3, 5, 6, 7]:
    exif[274] = orientation
    pillow(stored[orientation]).save(f"gray-6-orientation{orientation}.heic", exif=exif.tobytes(), quality=-1)
    pillow(stored[orientation]).save(f"gray-6-orientation{orientation}.avif", exif=exif.tobytes(), quality=100)
pillow(rgb).save("subsampled.heic", quality=-1)
pillow(rgb).save("rgb-6-709-limited.heic", quality=-1, chroma=444, matrix_coefficients=1, full_range_flag=0)
pillow(rgb).save("rgb-8-untransformed.heic", quality=-1, chroma=444, matrix_coefficients=0)
pillow_heif.from_bytes("RGB;16", (21, 19), quantized(rgb, "u2").tobytes()).save("rgb-8-deep.heic", quality=-1, chroma=444)
pillow(rgba).save("refused-transparency.heic")
pillow(rgba).save("alpha-6-rgba.avif", quality=100, subsampling="4:4:4")
pillow(gray).save("refused-animated.avif", save_all=True, append_images=[pillow(1 - gray)])
pillow_heif.options.GRID_TILE_SIZE = 64
pillow(np.tile(rgb, (4, 4, 1))).save("tiles.heic", quality=90, chroma=444, matrix_coefficients=1, full_range_flag=0)


def pages(name, *written):
    with tifffile.TiffWriter(name) as writer:
        for values, options in written:
            writer.write(values if values.dtype == bool else quantized(values, "u1"), **{"metadata": None, "software": False} | options)


# only-N is one picture of N channels, among pages that are none.
tiles = {"tile": (16, 16)}
pages("only-3-aperio.svs", (rgb, {"description": "Aperio Image Library v12", **tiles}), (rgb[:5, :7], {}), (rgb[::2, ::2], tiles))
akoya = {"software": "PerkinElmer-QPI"}
pages("only-2-akoya.qptiff", (many[0], akoya), (many[1], akoya), (rgb[:5, :7], akoya), (many[0, ::2, ::2], akoya), (many[1, ::2, ::2], akoya))
pages("only-1-unmarked-levels.tif", (gray, tiles), (gray[::2, ::2], tiles), (gray[:4, :5], tiles))
mask = {"subfiletype": 4, "photometric": "mask"}
pages("only-1-mask-unused.tif", (gray, {}), (x >= 0, mask), (gray[::2, ::2], {"subfiletype": 1}), (x[::2, ::2] > 3, mask | {"subfiletype": 5}))
pages("refused-mask.tif", (gray, {}), (x != 3, mask))
pages("refused-raw.tif", (rgb[::4, ::4], {"subfiletype": 1, "subifds": 1}), (gray, {}))
pages("refused-slide.tif", (rgb, {"extratags": [(65420, "I", 1, 1)]}))
no_data = {"photometric": "rgb", "extrasamples": ["unassalpha"], "extratags": [(42113, "s", 0, "0")]}
pages("no-data-in-blue.tif", (rgba * (1, 1, 0, 1), no_data))
pages("refused-pixels.tif", (rgba * (x != 3)[..., None], no_data))


def ome_set(folder, files, companion):
    """Spreads the stack over files, which each take a list of frames and channels."""
    os.makedirs(folder, exist_ok=True)
    places = "".join(
        f'<TiffData IFD="{page}" FirstT="{t}" FirstC="{c}"><UUID FileName="{i}.ome.tif">urn:uuid:{i}</UUID></TiffData>'
        for i, planes in enumerate(files) for page, (t, c) in enumerate(planes))
    text = f'<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="2" SizeZ="1" SizeT="3">{places}</Pixels></Image></OME>'
    if companion:
        write(f"{folder}/{companion}", text.encode())
    for i, planes in enumerate(files):
        stub = f'<OME><BinaryOnly MetadataFile="{companion or "0.ome.tif"}"/></OME>'
        tiff(f"{folder}/{i}.ome.tif", np.array([stack[plane] for plane in planes]), "u1", description=stub if i or companion else text, **minisblack)


ome_set("set-of-frames", [[(0, 0), (0, 1)], [(1, 0), (1, 1), (2, 0), (2, 1)]], None)
ome_set("set-of-channels", [[(t, 1) for t in range(3)], [(0, 0), (1, 0)], [(2, 0)]], "a.companion.ome")
