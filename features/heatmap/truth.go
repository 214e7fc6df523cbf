package heatmap

import (
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// Truth holds the masks, label pictures or fixations of a set of pictures.
type Truth struct {
	// names are those of the files or fixations, and items gives each picture's index among them.
	names []string
	items map[string]int
	// Either read, which gives the pictures in one file, or fixations is set.
	read      func(ctx context.Context, item int) ([]*features.Image, error)
	fixations [][]image.Point
}

// ErrNoTruth is the error of a picture that was joined to nothing.
var ErrNoTruth = errors.New("the truth has nothing under this picture's name alone")

// ReadTruth reads a table of fixations (a CSV with the columns file, x and y)
// or else finds masks, and joins them to the named pictures.
// Extensions do not count in a name, nor do folders while it stays unambiguous.
// Failing that, a numbered sequence of masks joins one of pictures.
func ReadTruth(ctx context.Context, source string, pictures []string, options features.FindOptions) (t *Truth, err error) {
	t = &Truth{}
	if sheet.HasExtension(source) {
		if t.names, t.fixations, err = readFixations(source); err != nil {
			return nil, fmt.Errorf("%s: %w", source, err)
		}
		return t, t.join(source, pictures)
	}
	files, err := features.Find(ctx, source, options)
	if err != nil {
		return nil, err
	}
	for _, entry := range files.Entries {
		t.names = append(t.names, entry.Name)
	}
	t.read = func(ctx context.Context, item int) ([]*features.Image, error) {
		img, err := files.Image(ctx, item, features.Need{Color: true})
		return []*features.Image{img}, err
	}
	return t, t.join(source, pictures)
}

// pictures returns the truth of a picture, at the picture's size.
func (t *Truth) pictures(ctx context.Context, name string, size image.Point) ([]*features.Image, error) {
	item, found := t.items[name]
	switch {
	case t.read == nil:
		return nil, param.Usagef("the truth must be pictures, not a table")
	case !found:
		return nil, ErrNoTruth
	}
	images, err := t.read(ctx, item)
	for i := 0; i < len(images) && err == nil; i++ {
		images[i], err = resized(images[i], size)
	}
	return images, err
}

// CheckShape refuses a mask that has other proportions than its picture.
func CheckShape(mask *features.Image, size image.Point) error {
	if stretch := float64(mask.Width) * float64(size.Y) / (float64(mask.Height) * float64(size.X)); math.Abs(stretch-1) > 0.05 {
		return fmt.Errorf("the mask is %d × %d, but the picture is %d × %d", mask.Width, mask.Height, size.X, size.Y)
	}
	return nil
}

// resized takes the nearest pixels, so that no new level or colour arises.
func resized(mask *features.Image, size image.Point) (*features.Image, error) {
	if err := CheckShape(mask, size); err != nil || mask.Bounds().Max == size {
		return mask, err
	}
	out := features.NewImage(size.X, size.Y, len(mask.Planes))
	for c, pix := range out.Planes {
		for i := range pix {
			x, y := (2*(i%size.X)+1)*mask.Width/(2*size.X), (2*(i/size.X)+1)*mask.Height/(2*size.Y)
			pix[i] = mask.Planes[c][y*mask.Width+x]
		}
	}
	return out, nil
}
