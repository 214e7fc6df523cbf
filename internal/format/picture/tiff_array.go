package picture

import (
	"fmt"
	"slices"
)

// array is a stack whose pages do not match its axes. tifffile cuts an array
// into pages by its shape alone, so channels may lie in a page's columns, or
// three frames in its red, green and blue. The pages hold the values in order.
type array struct {
	axes     []axis
	pages    []pageRef
	pageSize int
}

// maxInterleaved is the most pictures that may share their pages. Reading any of
// them decodes them all.
const maxInterleaved = 64

func (a axis) isSpatial() bool { return a.name == 'Y' || a.name == 'X' }

func (a axis) isFrame() bool { return !a.isSpatial() && !a.isChannel() }

func filter(axes []axis, keep func(axis) bool) []axis {
	return slices.DeleteFunc(slices.Clone(axes), func(a axis) bool { return !keep(a) })
}

func (a *array) pictures() int { return product(filter(a.axes, axis.isFrame)) }

// interleaved counts the pictures whose values lie in the pages of one.
func (a *array) interleaved() int {
	inner := slices.IndexFunc(a.axes, axis.isSpatial)
	for inner > 0 && product(a.axes[inner:]) < a.pageSize {
		inner--
	}
	return product(filter(a.axes[inner:], axis.isFrame))
}

func (a *array) parts() ([]Part, error) {
	switch {
	case len(a.pages) < product(a.axes)/a.pageSize:
		return nil, errTruncated
	case a.interleaved() > maxInterleaved:
		return nil, refusal(fmt.Sprintf("it interleaves %d pictures: save it with Y and X as the last axes, a picture a page", a.interleaved()))
	case a.pictures() > maxPages:
		return nil, errTooManyPages
	}
	parts := make([]Part, a.pictures())
	for i := range parts {
		parts[i] = Part{planes: a.pages, array: a, index: i}
	}
	return parts, nil
}

// offset returns the place of the first value with the given index along some axes.
func (a *array) offset(along func(axis) bool, index int) (offset int) {
	stride := 1
	for _, axis := range slices.Backward(a.axes) {
		if along(axis) {
			offset, index = offset+index%axis.size*stride, index/axis.size
		}
		stride *= axis.size
	}
	return offset
}

func (a *array) decode(f *tiffFile, index int, want Want) (*Picture, error) {
	first, err := f.layoutOf(a.pages[0], scientific)
	if err != nil {
		return nil, err
	}
	spatial, channels := filter(a.axes, axis.isSpatial), product(filter(a.axes, axis.isChannel))
	height, width := spatial[0].size, spatial[1].size
	if err := want.checkMemory(width, height, channels, 4*channels*a.interleaved()); err != nil {
		return nil, err
	}
	c := want.canvas(width, height, channels, first.white())
	start, step := a.offset(axis.isFrame, index), a.offset(axis.isSpatial, 1)
	decoded := map[int][]float32{}
	for y := range height {
		for channel, row := range c.rows {
			at := start + a.offset(axis.isChannel, channel) + a.offset(axis.isSpatial, y*width)
			for x := 0; x < width; {
				page := at / a.pageSize
				if decoded[page] == nil {
					if decoded[page], err = a.values(f, page); err != nil {
						return nil, err
					}
				}
				values := decoded[page]
				for from := page * a.pageSize; x < width && at-from < len(values); x, at = x+1, at+step {
					row[x] = values[at-from]
				}
			}
		}
		c.push()
	}
	p := c.picture(first.pixelType())
	p.color = p.color && first.photometric > blackIsZero
	return p, nil
}

// values returns a page's values in the order that the file stores them.
func (a *array) values(f *tiffFile, page int) ([]float32, error) {
	l, err := f.layoutOf(a.pages[page], scientific)
	if err != nil {
		return nil, err
	}
	if l.width*l.height*l.samples != a.pageSize {
		return nil, errTIFFDirectory
	}
	values, y, step := make([]float32, a.pageSize), 0, l.interleaved()
	err = l.eachRow(func(samples [][]float32) {
		for s, row := range samples {
			dst := values[(s/step*l.height+y)*l.width*step+s%step:]
			for x, v := range row {
				dst[x*step] = v
			}
		}
		y++
	})
	return values, err
}
