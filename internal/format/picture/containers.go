package picture

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/gif"
	"slices"

	"github.com/disintegration/imaging"
	"golang.org/x/image/bmp"
	_ "golang.org/x/image/webp" // imaging registers the other formats.

	"github.com/lrrlab/lrrlab/internal/format/heif"
)

// The functions here read what imaging's decoders ignore: the orientation,
// further frames, and WebP's range of values.

func animated(format string) error {
	return refusal("an animated " + format + " is not one picture: save its frames as files or as a multi-page TIFF")
}

// decodePNG gives the decoder only the chunks that hold the picture, since it
// would also refuse a wrong checksum in a comment or a colour profile.
func decodePNG(data []byte, want Want) (*Picture, error) {
	kept, orientation := bytes.Clone(data[:min(8, len(data))]), 0
	for at := 8; at+12 <= len(data); {
		end := min(at+12+int(binary.BigEndian.Uint32(data[at:])), len(data))
		switch name, body := string(data[at+4:at+8]), data[at+8:end-4]; {
		case name == "CgBI":
			return nil, unsupported("Apple's variant of PNG")
		case name == "acTL" && len(body) >= 4 && binary.BigEndian.Uint32(body) > 1:
			return nil, animated("PNG")
		case name == "eXIf":
			orientation = exifOrientation(body)
		case name[0] < 'a' || name == "tRNS":
			if kept = append(slices.Grow(kept, len(data)-at), data[at:end]...); name == "IEND" {
				end = len(data)
			}
		}
		at = end
	}
	img, err := decodeImage(kept, want, 0)
	if err != nil {
		return nil, err
	}
	return fromImage(img, orientation, want), nil
}

func decodeHEIF(data []byte, want Want) (*Picture, error) {
	const decoderBytes = 32
	img, err := heif.Decode(data, func(width, height int) error { return want.checkMemory(width, height, 3, decoderBytes) })
	if kind, ok := errors.AsType[heif.UnsupportedError](err); ok {
		return nil, unsupported(string(kind))
	}
	if err != nil {
		return nil, err
	}
	return fromImage(img, 1, want), nil
}

func decodeBMP(data []byte, want Want) (*Picture, error) {
	img, err := decodeImage(data, want, 0)
	if errors.Is(err, bmp.ErrUnsupported) {
		return nil, unsupported("compressed or 16-bit BMP")
	}
	if err != nil {
		return nil, err
	}
	return fromImage(img, 1, want), nil
}

func decodeGIF(data []byte, want Want) (*Picture, error) {
	frame, err := decodeImage(data, want, 0)
	if err != nil {
		return nil, err
	}
	if countGIFFrames(data) > 1 {
		return nil, animated("GIF")
	}
	// The frame may cover only a part of the picture.
	screen, err := gif.DecodeConfig(bytes.NewReader(data))
	if whole := image.Rect(0, 0, screen.Width, screen.Height); frame.Bounds() != whole {
		frame = imaging.Paste(image.NewNRGBA(whole), frame, frame.Bounds().Min)
	}
	return fromImage(frame, 1, want), err
}

// countGIFFrames walks the blocks of a GIF whose header is valid.
func countGIFFrames(data []byte) (frames int) {
	paletteBytes := func(flags byte) int { return int(flags>>7) * 6 << (flags & 7) }
	for at := 13 + paletteBytes(data[10]); at+10 < len(data); at++ {
		switch data[at] {
		case '!':
			at += 2
		case ',':
			frames++
			at += 11 + paletteBytes(data[at+9])
		default:
			return frames
		}
		for at < len(data) && data[at] != 0 {
			at += 1 + int(data[at])
		}
	}
	return frames
}

func decodeWebP(data []byte, want Want) (*Picture, error) {
	orientation := 0
	for at := 12; at+8 <= len(data); {
		end := at + 8 + int(binary.LittleEndian.Uint32(data[at+4:]))
		switch string(data[at : at+4]) {
		case "EXIF":
			orientation = exifOrientation(data[at+8 : min(end, len(data))])
		case "ANIM":
			return nil, animated("WebP")
		}
		at = end + end%2
	}
	img, err := decodeImage(data, want, 0)
	if err != nil {
		return nil, err
	}
	switch img := img.(type) {
	case *image.YCbCr:
		expandVideoRange(img)
	case *image.NYCbCrA:
		expandVideoRange(&img.YCbCr)
	}
	return fromImage(img, orientation, want), nil
}

// expandVideoRange brings lossy WebP to the 0 to 255 that image.YCbCr assumes.
// Its luma runs from 16 to 235 and its chroma from 16 to 240 (RFC 9649, ITU-R BT.601).
func expandVideoRange(img *image.YCbCr) {
	for i, v := range img.Y {
		img.Y[i] = uint8(min(max((int(v)-16)*255+109, 0)/219, 255))
	}
	for _, chroma := range [][]byte{img.Cb, img.Cr} {
		for i, v := range chroma {
			chroma[i] = uint8(min(max((int(v)-128)*255+128*224+112, 0)/224, 255))
		}
	}
}
