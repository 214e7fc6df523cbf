package features

import (
	"context"
	"fmt"
	"image"
	"io"

	"github.com/disintegration/imaging"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/param"
)

// Image is a picture as numbers. Integer pixels are divided by their type's
// maximum, so they run from 0 to 1; floats stay as stored. Methods never change
// an image, and their results may share its planes.
type Image struct {
	Width, Height int
	// Planes holds one grey plane, or red, green and blue, or the channels of
	// a microscope's stack, each row by row.
	Planes [][]float32

	// stack marks planes that are not colours, even if there are three.
	stack  bool
	margin picture.Margin
	// full is the size in the file, if the image was shrunk as it was read.
	full image.Point
}

// NewImage returns a black image.
func NewImage(width, height, channels int) *Image {
	img := &Image{Width: width, Height: height, Planes: make([][]float32, channels)}
	for c := range img.Planes {
		img.Planes[c] = make([]float32, width*height)
	}
	return img
}

// ReadImage decodes one picture at its full size. In a file of several, the
// path must name a page or frame: "stack.tif#3".
func ReadImage(path string) (*Image, error) { return ReadImageContext(context.Background(), path) }

// ReadImageContext is [ReadImage] with a context that stops the decoding of a video.
func ReadImageContext(ctx context.Context, path string) (*Image, error) {
	entries, err := splitPages(ctx, []Entry{fileEntry(path, path)}, true, FindOptions{})
	if err != nil {
		return nil, err
	}
	if len(entries) > 1 {
		return nil, param.Usagef("%s has %d %ss: name one, as in %s", path, len(entries), partName(entries[0].part), entries[0].Name)
	}
	set := Set{Entries: entries}
	return set.Image(ctx, 0, Need{Color: true})
}

// ImageFromStd converts an image of the standard library. Transparent parts
// become white, or black around a white drawing.
func ImageFromStd(img image.Image) *Image {
	return fromPlanes(picture.FromStd(img).Planes()...)
}

// ImageFromMatrix makes an image of one grey matrix, or of a red, a green and a
// blue one of the same shape. A row of a matrix is a row of pixels.
func ImageFromMatrix(channels ...mat.Matrix) (*Image, error) {
	if len(channels) != 1 && len(channels) != 3 {
		return nil, fmt.Errorf("an image has 1 or 3 channels, not %d", len(channels))
	}
	height, width := channels[0].Dims()
	if err := picture.CheckSize(width, height); err != nil {
		return nil, err
	}
	img := NewImage(width, height, len(channels))
	for c, channel := range channels {
		if rows, columns := channel.Dims(); rows != height || columns != width {
			return nil, fmt.Errorf("channel %d is %d × %d, but the first is %d × %d", c+1, rows, columns, height, width)
		}
		for y := range height {
			for x := range width {
				v := float32(channel.At(y, x))
				if v*0 != 0 {
					return nil, fmt.Errorf("the pixel in row %d, column %d is %v", y+1, x+1, v)
				}
				img.Planes[c][y*width+x] = v
			}
		}
	}
	return img, nil
}

func fromPlanes(planes ...picture.Plane) *Image {
	img := &Image{Width: planes[0].Width, Height: planes[0].Height, margin: planes[0].Margin}
	for _, plane := range planes {
		img.Planes = append(img.Planes, plane.Pix)
	}
	return img
}

func (img *Image) planes() []picture.Plane {
	planes := make([]picture.Plane, len(img.Planes))
	for c, pix := range img.Planes {
		planes[c] = picture.Plane{Width: img.Width, Height: img.Height, Pix: pix, Margin: img.margin}
	}
	return planes
}

// FullSize returns the size of the picture in its file, which is larger than
// the image's if a Need let the decoder shrink it.
func (img *Image) FullSize() (width, height int) {
	return max(img.full.X, img.Width), max(img.full.Y, img.Height)
}

// Gray returns the image with one plane: 0.299 red + 0.587 green + 0.114 blue,
// or the mean of a stack's channels.
func (img *Image) Gray() *Image {
	switch {
	case len(img.Planes) == 1:
		return img
	case len(img.Planes) == 3 && !img.stack:
		return fromPlanes(picture.Luma(img.planes()))
	}
	return fromPlanes(picture.Mean(img.planes()))
}

// RGB returns the image with three planes, which are equal for a grey one. A
// stack's channels are assigned to the three in turn, and averaged there.
func (img *Image) RGB() *Image {
	if len(img.Planes) == 3 {
		return img
	}
	return fromPlanes(picture.Fold(img.planes())...)
}

// Channel returns one plane, counted from 0, as a grey image.
func (img *Image) Channel(channel int) *Image { return fromPlanes(img.planes()[channel]) }

// Resize stretches the image to a positive size with the bicubic filter of
// Pillow and MATLAB, which smooths as it shrinks.
func (img *Image) Resize(width, height int) *Image {
	return img.ResizeWith(width, height, imaging.CatmullRom)
}

// ResizeWith is Resize with another filter. Overshoot past 0 or 1 is clipped,
// unless the plane itself has values there.
func (img *Image) ResizeWith(width, height int, filter imaging.ResampleFilter) *Image {
	if width == img.Width && height == img.Height && img.margin == (picture.Margin{}) {
		return img
	}
	planes := img.planes()
	for c, plane := range planes {
		planes[c] = plane.Resize(width, height, filter)
	}
	out := fromPlanes(planes...)
	out.stack = img.stack
	return out
}

// Warp returns the image whose pixel (x, y) is img's at (m₀x + m₁y + m₂, m₃x + m₄y + m₅),
// interpolated linearly. Pixels count from 0, and beyond its edges img repeats them.
func (img *Image) Warp(width, height int, m [6]float64) *Image {
	planes := img.planes()
	for c, plane := range planes {
		planes[c] = plane.Warp(width, height, m)
	}
	out := fromPlanes(planes...)
	out.stack = img.stack
	return out
}

// Bounds returns the rectangle of the whole image, which starts at (0, 0).
func (img *Image) Bounds() image.Rectangle { return image.Rect(0, 0, img.Width, img.Height) }

// Crop returns the part of the image that lies within r.
func (img *Image) Crop(r image.Rectangle) *Image {
	r = r.Intersect(img.Bounds())
	if r == img.Bounds() {
		return img
	}
	out := NewImage(r.Dx(), r.Dy(), len(img.Planes))
	out.stack = img.stack
	for c, plane := range img.Planes {
		for y := range out.Height {
			copy(out.Planes[c][y*out.Width:(y+1)*out.Width], plane[(r.Min.Y+y)*img.Width+r.Min.X:])
		}
	}
	return out
}

// Matrix returns one plane, counted from 0, as a Height × Width matrix.
func (img *Image) Matrix(channel int) *mat.Dense {
	data := make([]float64, img.Width*img.Height)
	for i, v := range img.Planes[channel] {
		data[i] = float64(v)
	}
	return mat.NewDense(img.Height, img.Width, data)
}

// Std returns the image in 8 bits, clipped to 0 to 1, for the standard
// library's encoders.
func (img *Image) Std() image.Image { return picture.ToStd(img.planes()) }

// WriteDeepPNG writes the image in 16 bits a channel, with low as black and high as white.
func (img *Image) WriteDeepPNG(w io.Writer, low, high float32) error {
	return picture.WritePNG(w, img.planes(), 16, low, high)
}

// Encoder returns the function that writes an image in the format of a file
// name: .png, .jpg, .gif, .bmp or .tif. All hold 8 bits a channel.
func Encoder(name string) (func(io.Writer, *Image) error, error) {
	format, err := imaging.FormatFromFilename(name)
	if err != nil {
		return nil, fmt.Errorf("%s: a picture is written as .png, .jpg, .gif, .bmp or .tif", name)
	}
	return func(w io.Writer, img *Image) error {
		if format == imaging.PNG {
			return picture.WritePNG(w, img.planes(), 8, 0, 1)
		}
		return imaging.Encode(w, img.Std(), format, imaging.JPEGQuality(90))
	}, nil
}
