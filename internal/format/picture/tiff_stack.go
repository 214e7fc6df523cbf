package picture

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/format/video"
)

// maxPages is the most pages that one file may hold.
const maxPages = 1 << 20

// Part locates one picture within a file, so that reading the last of many
// costs no more than the first. The zero Part is the file's first picture.
type Part struct {
	// planes hold the picture's channels, unless it is picture index of an array.
	planes []pageRef
	array  *array
	index  int
	// notColor marks channels that the description does not call colours.
	notColor bool
	origin   origin
	err      error
	// description, if set, is the other file that describes the picture.
	description string
	// video, if set, has the picture as frame index.
	video *video.Video
}

// Err returns why the part cannot be read, if that is known without decoding.
func (p Part) Err() error { return p.err }

// OtherFiles returns the other files that the part is read from. Those in before hold its first channels.
func (p Part) OtherFiles() (all, before []string) {
	first := slices.IndexFunc(p.planes, func(plane pageRef) bool { return plane.file == "" })
	for i := 0; p.array == nil && i < len(p.planes); i++ {
		if file := p.planes[i].file; file != "" {
			if all = append(all, file); i < first {
				before = all
			}
		}
	}
	if p.description != "" {
		all = append(all, p.description)
	}
	return all, before
}

// pageRef locates a page.
type pageRef struct {
	directory int64
	// skip is for a stack with one directory, whose pages follow each other:
	// it counts the pages between the directory's own and this one.
	skip int
	// mask is the directory of the page that marks which pixels are valid, or 0.
	mask int64
	// file, if set, holds the page instead of the file that was listed.
	file string
}

// origin is the kind of program that wrote a file.
type origin int

const (
	// graphics files hold colours, perhaps with a palette or opacity.
	graphics origin = iota
	// scientific files hold measurements: every sample is a channel, as stored.
	scientific
	// zeissLSM files are scientific, and depart from the standard in a few tags.
	zeissLSM
)

// description returns the first description in a known form. tifffile puts its
// own after the user's.
func (d *directory) description() []byte {
	for entry := range slices.Chunk(d.entries, 4+2*d.file.word) {
		text := (&directory{file: d.file, entries: entry}).text(tagDescription)
		if text == nil {
			continue
		}
		if _, shaped := parseShaped(text); shaped || isImageJ(text) || isOME(text) {
			return text
		}
	}
	return nil
}

// origin looks at the first directory for the marks of ImageJ, OME, tifffile,
// Zeiss, MetaMorph, PerkinElmer, GeoTIFF and GDAL.
func (d *directory) origin() origin {
	switch {
	case d.has(tagZeissInfo):
		return zeissLSM
	case d.description() != nil, hasPrefix(d.text(tagSoftware), "tifffile"),
		slices.ContainsFunc([]uint16{tagMetaMorphPlanes, tagGeoKeys, tagGDALMetadata, tagNoData}, d.has), d.isQPTIFF():
		return scientific
	}
	return graphics
}

// parts lists a file's pictures as its description arranges them. Without one,
// each page is a picture.
func (f *tiffFile) parts() (parts []Part, err error) {
	first, err := f.directoryAt(f.first)
	if err != nil {
		return nil, err
	}
	pages, broken := f.pages()
	origin, description := first.origin(), first.description()
	switch {
	case first.isCameraRaw():
		return nil, unsupported("camera raw")
	case first.isUnsupportedSlide():
		return nil, unsupported("this maker's slide format")
	case origin == zeissLSM && f.Size() > 1<<32: // Its 32-bit offsets wrap around.
		return nil, unsupported("an LSM file of over 4 GiB")
	case len(pages) > maxPages:
		return nil, errTooManyPages
	case isOME(description):
		parts, err = f.omeParts(first, pages)
	case isImageJ(description) || first.has(tagMetaMorphPlanes):
		parts, broken = first.imageJParts(withoutPreviews(pages), broken)
	case first.isQPTIFF():
		parts = []Part{{planes: withoutPreviews(pages)}}
	default:
		parts, err = f.shapedParts(first, pages)
	}
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 && broken == nil {
		parts = []Part{{planes: []pageRef{pages[0].pageRef}}}
	}
	if broken != nil && (len(parts) == 0 || parts[len(parts)-1].err == nil) {
		parts = append(parts, Part{err: damaged("TIFF", broken)})
	}
	for i := range parts {
		parts[i].origin = origin
	}
	return parts, nil
}

var errTooManyPages = refusal(fmt.Sprintf("it has over %d pages: split it", maxPages))

// axis is a dimension of a stack, named by a letter as in OME and tifffile.
type axis struct {
	name byte
	size int
}

func (a axis) isChannel() bool { return a.name == 'C' || a.name == 'S' }

// product multiplies the sizes of some axes. It stops growing above any valid count.
func product(axes []axis) int {
	total := 1.0
	for _, a := range axes {
		total = min(total*float64(a.size), 1<<53)
	}
	return int(total)
}

// inOrder sorts axes by a text that lists the fastest first, so that it comes last.
func inOrder(order string, axes ...axis) []axis {
	order = strings.ToUpper(order)
	slices.SortStableFunc(axes, func(a, b axis) int { return strings.IndexByte(order, b.name) - strings.IndexByte(order, a.name) })
	return axes
}

// locate returns the picture and the channel of a stack's plane. The last axis
// varies fastest.
func locate(axes []axis, plane int) (picture, channel int) {
	pictures, channels := 1, 1
	for _, a := range slices.Backward(axes) {
		if a.isChannel() {
			channel, channels = channel+plane%a.size*channels, channels*a.size
		} else {
			picture, pictures = picture+plane%a.size*pictures, pictures*a.size
		}
		plane /= a.size
	}
	return picture, channel
}

// joinChannels groups the planes of a stack into pictures. If the planes end too
// soon, one part with an error stands for all the incomplete pictures.
func joinChannels(axes []axis, planes []pageRef) (parts []Part) {
	for i, plane := range planes {
		picture, _ := locate(axes, i)
		if picture == len(parts) {
			parts = append(parts, Part{})
		}
		parts[picture].planes = append(parts[picture].planes, plane)
	}
	if len(planes) >= product(axes) {
		return parts
	}
	channels := product(filter(axes, axis.isChannel))
	parts = slices.DeleteFunc(parts, func(p Part) bool { return len(p.planes) < channels })
	return append(parts, Part{err: damaged("TIFF", errTruncated)})
}

// contiguousPages returns up to count pages whose pixels follow each other from
// this directory's on. ImageJ, MetaMorph and tifffile may store a stack so.
func (d *directory) contiguousPages(count int) []pageRef {
	planes := []pageRef{{directory: d.offset}}
	if l, err := newLayout(d, scientific); err == nil && l.compression == uncompressed && !l.tiled {
		for skip := 1; skip < min(count, maxPages) && d.file.holds(l.offsets[0], int64(skip+1)*l.bytes()); skip++ {
			planes = append(planes, pageRef{directory: d.offset, skip: skip})
		}
	}
	return planes
}
