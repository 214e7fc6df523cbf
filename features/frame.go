package features

import (
	"image"
	"math"

	"github.com/lrrlab/lrrlab/param"
)

const longestSide = 8192

// framing declares the size to which an extractor first brings a picture,
// followed by the extractor's own parameters.
func framing(size string, own ...param.Spec) param.Specs {
	return append(param.Specs{
		count("size", size, 1, longestSide, "width and height that the picture is brought to"),
		count("width", "", 1, longestSide, "width, if it is not size"),
		count("height", "", 1, longestSide, "height, if it is not size"),
		{
			Name: "fit", Type: param.String, Default: "stretch", Choices: []string{"stretch", "crop", "pad"},
			Help: "how a picture of another shape is made to fit",
		},
	}, own...)
}

func colorSpec(fallback string) param.Spec {
	return param.Spec{Name: "color", Type: param.Boolean, Default: fallback, Help: "use red, green and blue instead of grey"}
}

func frameSize(p param.Values) (width, height int) {
	width, height = p.Int("size"), p.Int("size")
	if p.Has("width") {
		width = p.Int("width")
	}
	if p.Has("height") {
		height = p.Int("height")
	}
	return width, height
}

func frameNeed(p param.Values) Need {
	width, height := frameSize(p)
	return Need{Width: width, Height: height, Color: p.Bool("color")}
}

// frame brings a picture to the size and number of planes that p asks for.
func frame(img *Image, p param.Values) *Image {
	if !p.Bool("color") {
		img = img.Gray()
	}
	width, height := frameSize(p)
	img = fitInto(img, width, height, p["fit"], 0)
	if p.Bool("color") {
		return img.RGB()
	}
	return img
}

func fitInto(img *Image, width, height int, fit string, black float32) *Image {
	switch fit {
	case "crop":
		img = img.Crop(centered(width, height, img.Width, img.Height))
	case "pad":
		return pad(img, width, height, black)
	}
	return img.Resize(width, height)
}

// centered returns the largest rectangle of one shape in the middle of another.
func centered(width, height, outerWidth, outerHeight int) image.Rectangle {
	scale := min(float64(outerWidth)/float64(width), float64(outerHeight)/float64(height))
	width, height = scaled(width, scale), scaled(height, scale)
	return image.Rect(0, 0, width, height).Add(image.Pt((outerWidth-width)/2, (outerHeight-height)/2))
}

func scaled(side int, scale float64) int { return max(1, int(math.Round(float64(side)*scale))) }

// pad fits the whole picture on a black background.
func pad(img *Image, width, height int, black float32) *Image {
	place := centered(img.Width, img.Height, width, height)
	padded := NewImage(width, height, len(img.Planes))
	for c, pix := range img.Resize(place.Dx(), place.Dy()).Planes {
		for i := range padded.Planes[c] {
			padded.Planes[c][i] = black
		}
		for y := range place.Dy() {
			copy(padded.Planes[c][(place.Min.Y+y)*width+place.Min.X:], pix[y*place.Dx():][:place.Dx()])
		}
	}
	return padded
}

// holds refuses a resized picture that is smaller than an extractor's window.
func holds(img *Image, side int, what string) error {
	if min(img.Width, img.Height) < side {
		return param.Usagef("%d × %d pixels are too few for this %s: set size to at least %d", img.Width, img.Height, what, side)
	}
	return nil
}
