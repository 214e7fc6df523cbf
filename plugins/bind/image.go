package bind

import (
	"fmt"
	"image"
	"io"
	"path"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

func imageBindings() []binding {
	size := func(name, help string, get func(*features.Image) int) binding {
		return binding{name: name, help: help, returns: []slot{{"value", "integer", ""}},
			run: func(c *call) (lua.LValue, error) { return lua.LNumber(get(self[*features.Image](c))), nil }}
	}
	anImage, pixels := []slot{{"image", "Image", ""}}, []slot{{"pixels", "Matrix", "height × width"}}
	return []binding{{
		name: "lab.images.read", help: "Decodes one picture at its full size.",
		args: []slot{{"path", "string", "a file, or one of its pages or frames: stack.tif#3"}}, returns: anImage,
		run: func(c *call) (lua.LValue, error) {
			img, err := features.ReadImageContext(c.L.Context(), c.picturePath(c.arg(1).text()))
			return wrap(c.interpreter, img), err
		},
	}, {
		name: "lab.images.new", help: "Makes an image of one grey matrix, or of a red, a green and a blue one.",
		args:    []slot{{"gray_or_red", "Matrix", "height × width"}, {"green?", "Matrix", ""}, {"blue?", "Matrix", ""}},
		returns: anImage,
		run: func(c *call) (lua.LValue, error) {
			channels := []mat.Matrix{c.arg(1).matrix()}
			if c.arg(2).given() || c.arg(3).given() {
				channels = append(channels, c.arg(2).matrix(), c.arg(3).matrix())
			}
			img, err := features.ImageFromMatrix(channels...)
			return wrap(c.interpreter, img), err
		},
	}, {
		name: "lab.images.write", help: "Writes a picture under --out with 8 bits a channel: 0 and below is black, 1 and above white.",
		args:    []slot{{"name", "string", "ends in .png, .jpg, .gif, .bmp or .tif"}, {"image", "Image|Matrix", ""}},
		options: param.Specs{{Name: "deep", Type: param.Boolean, Default: "false", Help: "write 16 bits a channel, in a .png file"}},
		run: func(c *call) (lua.LValue, error) {
			name, img := c.arg(1).text(), c.arg(2).image()
			encode, err := features.Encoder(name)
			c.check(err)
			if c.options.Bool("deep") {
				if !strings.EqualFold(path.Ext(name), ".png") {
					c.arg(1).reject("the name of a .png file, to hold 16 bits")
				}
				encode = func(w io.Writer, img *features.Image) error { return img.WriteDeepPNG(w, 0, 1) }
			}
			return nil, c.writeFile(name, func(w io.Writer) error { return encode(w, img) })
		},
	},
		size("Image.width", "Its width in pixels.", func(img *features.Image) int { return img.Width }),
		size("Image.height", "Its height in pixels.", func(img *features.Image) int { return img.Height }),
		size("Image.channels", "1 for grey, 3 for colour, or a stack's number of channels.", func(img *features.Image) int { return len(img.Planes) }),
		{
			name: "Image:gray", help: "Returns its brightness: 0.299 red + 0.587 green + 0.114 blue, or the mean of a stack's channels.",
			returns: pixels,
			run: func(c *call) (lua.LValue, error) {
				return wrap(c.interpreter, self[*features.Image](c).Gray().Matrix(0)), nil
			},
		}, {
			name: "Image:channel", help: "Returns one channel. Red is 1, green 2 and blue 3, which in a grey picture are the same.",
			args: []slot{{"channel", "integer", ""}}, returns: pixels,
			run: func(c *call) (lua.LValue, error) {
				img := self[*features.Image](c)
				if len(img.Planes) == 1 {
					img = img.RGB()
				}
				return wrap(c.interpreter, img.Matrix(c.arg(1).place(len(img.Planes)))), nil
			},
		}, {
			name: "Image:resize", help: "Stretches it to a size with a bicubic filter, which smooths as it shrinks.",
			args: []slot{{"width", "integer", ""}, {"height?", "integer", "the same as width if left out"}}, returns: anImage,
			run: resizeImage,
		}, {
			name: "Image:warp",
			help: "Makes the image whose pixel (x, y) is this one's at M·(x, y, 1), interpolated linearly. " +
				"x and y count from 1, as in crop; beyond the edges, those are repeated.",
			args: []slot{
				{"M", "Matrix", "2 × 3"}, {"width?", "integer", "of the result; this image's if left out"}, {"height?", "integer", "likewise"},
			},
			returns: anImage, run: warpImage,
		}, {
			name: "Image:crop", help: "Cuts out a rectangle, which must lie within the image.",
			args: []slot{
				{"x", "integer", "its first column, from 1"}, {"y", "integer", "its first row, from 1"},
				{"width", "integer", ""}, {"height", "integer", ""},
			},
			returns: anImage,
			run: func(c *call) (lua.LValue, error) {
				img := self[*features.Image](c)
				x, y := c.arg(1).place(img.Width), c.arg(2).place(img.Height)
				width, height := 1+c.arg(3).place(img.Width-x), 1+c.arg(4).place(img.Height-y)
				return wrap(c.interpreter, img.Crop(image.Rect(x, y, x+width, y+height))), nil
			},
		}, {
			name: "Image:__tostring", help: "Says its size.", returns: []slot{{"text", "string", ""}},
			run: func(c *call) (lua.LValue, error) {
				img := self[*features.Image](c)
				return lua.LString(fmt.Sprintf("Image %d wide, %d high, %d-channel", img.Width, img.Height, len(img.Planes))), nil
			},
		},
	}
}

// image takes an Image, or a Matrix of grey pixels.
func (v value) image() *features.Image {
	pixels, isMatrix := holding[*mat.Dense](v)
	if !isMatrix {
		img, isImage := holding[*features.Image](v)
		if !isImage {
			v.reject("an Image or a Matrix")
		}
		return img
	}
	img, err := features.ImageFromMatrix(pixels)
	v.call.check(err)
	return img
}

func resizeImage(c *call) (lua.LValue, error) {
	img, width := self[*features.Image](c), c.arg(1).integer()
	height := width
	if c.arg(2).given() {
		height = c.arg(2).integer()
	}
	c.checkImageSize(width, height, len(img.Planes))
	return wrap(c.interpreter, img.Resize(width, height)), nil
}

func (c *call) checkImageSize(width, height, channels int) {
	c.check(picture.CheckSize(width, height))
	c.check(memory.Check(4*float64(width*height*channels), "the resized image", "ask for a smaller size"))
}

func warpImage(c *call) (lua.LValue, error) {
	img, given := self[*features.Image](c), c.arg(1).matrix()
	if rows, columns := given.Dims(); rows != 2 || columns != 3 || !linalg.IsFinite(given) {
		c.arg(1).reject("a 2 × 3 matrix of finite numbers")
	}
	size := [2]int{img.Width, img.Height}
	var fromZero [6]float64
	for i := range size {
		if c.arg(2 + i).given() {
			size[i] = c.arg(2 + i).integer()
		}
		row := given.RawRowView(i)
		fromZero[3*i], fromZero[3*i+1], fromZero[3*i+2] = row[0], row[1], row[0]+row[1]+row[2]-1
	}
	c.checkImageSize(size[0], size[1], len(img.Planes))
	return wrap(c.interpreter, img.Warp(size[0], size[1], fromZero)), nil
}
