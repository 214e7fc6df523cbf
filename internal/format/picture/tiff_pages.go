package picture

import (
	"bytes"
	"image"
	"regexp"
	"slices"
	"strings"
)

// page is a directory in the file's chain.
type page struct {
	pageRef
	// preview marks a page that is no picture of its own: a reduced copy, a mask or a slide's label.
	preview bool
}

// Bits of a page's subfile type.
const (
	reducedPage = 1
	maskPage    = 4
)

// pages follows the chain of directories up to the first error.
func (f *tiffFile) pages() (pages []page, broken error) {
	var last *directory // the last page that is a picture
	var lastAt int
	var slide bool
	seen := map[int64]bool{}
	for offset := f.first; offset != 0 && !seen[offset] && len(pages) <= maxPages; {
		seen[offset] = true
		d, err := f.directoryAt(offset)
		if err != nil {
			return pages, err
		}
		p := page{pageRef{directory: offset}, d.isPreview()}
		switch {
		case last == nil:
			slide = d.isQPTIFF() || hasPrefix(d.text(tagDescription), "Aperio ")
		case d.integer(tagSubfileType, 0)&(reducedPage|maskPage) == maskPage:
			pages[lastAt].mask = offset
		case d.size() != last.size() && (slide || last.has(tagTileWidth) && isLevel(d.size(), last.size())):
			p.preview = true
		}
		if !p.preview {
			last, lastAt = d, len(pages)
		}
		pages, offset = append(pages, p), d.next
	}
	return pages, nil
}

// isLevel tells whether a size is another divided by a whole number. Not all programs mark the levels of a pyramid.
func isLevel(small, full image.Point) bool {
	for factor := 2; factor <= 1024; factor++ {
		if rest := full.Sub(small.Mul(factor)); max(rest.X, -rest.X, rest.Y, -rest.Y) < factor {
			return true
		}
	}
	return false
}

func withoutPreviews(pages []page) (planes []pageRef) {
	for _, p := range pages {
		if !p.preview {
			planes = append(planes, p.pageRef)
		}
	}
	return planes
}

// isPreview tells whether a page is marked as a reduced copy or a mask.
func (d *directory) isPreview() bool { return d.integer(tagSubfileType, 0)&(reducedPage|maskPage) != 0 }

func (d *directory) isSmallerThan(other *directory) bool {
	return d.size().X*d.size().Y < other.size().X*other.size().Y
}

var previewName = regexp.MustCompile(`(?i)^(thumbnail|preview|overview|label|macro)\b`)

// isPreviewOf tells whether a named series is a small extra beside the first one,
// such as the photograph of a slide's label.
func (d *directory) isPreviewOf(first *directory, name string) bool {
	return d.isSmallerThan(first) && previewName.MatchString(strings.TrimSpace(name))
}

// isCameraRaw looks for DNG's tag, and for TIFF/EP's layout: a preview, with the sensor's values in a sub-directory.
func (d *directory) isCameraRaw() bool {
	probe := *d // A malformed tag here must not make the page unreadable.
	return d.has(tagCameraRawKind) || slices.ContainsFunc(append(probe.integers(tagSubDirectories), d.offset), func(offset int64) bool {
		sub, err := d.file.directoryAt(offset)
		return err == nil && (d.isSmallerThan(sub) || slices.Contains([]int{mosaicSamples, linearRaw}, sub.integer(tagPhotometric, 0)))
	})
}

// isQPTIFF tells PerkinElmer's and Akoya's slides, whose full-size pages are channels.
func (d *directory) isQPTIFF() bool {
	return hasPrefix(d.text(tagSoftware), "PerkinElmer-QPI") || bytes.Contains(d.text(tagDescription), []byte("<PerkinElmer-QPI-ImageDescription"))
}

// isUnsupportedSlide tells the slides of Hamamatsu, Leica and Ventana by their first page.
func (d *directory) isUnsupportedSlide() bool {
	description := bytes.TrimSpace(d.text(tagDescription))
	return d.has(tagHamamatsu) || bytes.HasSuffix(description, []byte("</scn>")) ||
		slices.Contains([]string{"Label Image", "Label_Image"}, string(description))
}
