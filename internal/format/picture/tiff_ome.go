package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// ome is the part of OME-XML that says which page holds which plane.
type ome struct {
	UUID   string `xml:",attr"`
	Images []struct {
		Name   string `xml:",attr"`
		Pixels omePixels
	} `xml:"Image"`
}

type omePixels struct {
	DimensionOrder      string `xml:",attr"`
	SizeC, SizeZ, SizeT uint32 `xml:",attr"`
	TiffData            []tiffData
}

// tiffData puts consecutive planes in consecutive pages, of the file with that UUID.
type tiffData struct {
	IFD, PlaneCount, NumPlanes *uint32 `xml:",attr"`
	FirstC, FirstZ, FirstT     uint32  `xml:",attr"`
	UUID                       struct {
		FileName string `xml:",attr"`
		Value    string `xml:",chardata"`
	}
}

func isOME(description []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(description), []byte("OME>"))
}

// omeParts lists the pictures of each OME image, then any page that none of them uses.
func (f *tiffFile) omeParts(first *directory, pages []page) (parts []Part, err error) {
	var doc ome
	// Only ASCII attributes matter, so any encoding is read as UTF-8.
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(first.description(), nil)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := decoder.Decode(&doc); err != nil {
		return nil, fmt.Errorf("its OME description is malformed: %w", err)
	}
	if len(pages) == 1 && first.next == 0 {
		return nil, nil // One page is one picture, even if it kept the description of a stack.
	}
	r := omeReader{file: f, pages: pages, used: make([]bool, len(pages)), isLocal: doc.localTest(f.name)}
	for _, image := range doc.Images {
		more, d, err := r.read(image.Pixels)
		if err != nil {
			return nil, err
		}
		if d != nil && !d.isPreview() && !d.isPreviewOf(first, image.Name) {
			parts = append(parts, more...)
		}
	}
	for i, p := range pages {
		if !r.used[i] && !p.preview {
			parts = append(parts, Part{planes: []pageRef{p.pageRef}})
		}
	}
	if r.truncated {
		parts = append(parts, Part{err: damaged("TIFF", errTruncated)})
	}
	return parts, nil
}

// localTest returns the test of whether planes are in this file, and not in
// another of its set.
func (doc ome) localTest(fileName string) func(tiffData) bool {
	files := map[string]bool{}
	for _, image := range doc.Images {
		for _, t := range image.Pixels.TiffData {
			files[t.UUID.Value] = true
		}
	}
	return func(t tiffData) bool {
		id := strings.TrimSpace(t.UUID.Value)
		return len(files) == 1 || id == "" || id == doc.UUID || doc.UUID == "" && strings.EqualFold(t.UUID.FileName, fileName)
	}
}

type omeReader struct {
	file    *tiffFile
	pages   []page
	isLocal func(tiffData) bool
	used    []bool
	// next is the page after the last one used.
	next int
	// truncated says that the description names pages that the file lacks.
	truncated bool
}

// read returns the pictures of one image, and its first directory, which is nil
// if it has no page in this file. Frames that were never recorded are left out.
func (r *omeReader) read(p omePixels) (parts []Part, d *directory, err error) {
	if len(p.TiffData) == 0 {
		next := uint32(r.next)
		p.TiffData = []tiffData{{IFD: &next, PlaneCount: new(uint32)}}
	}
	local := slices.DeleteFunc(slices.Clone(p.TiffData), func(t tiffData) bool { return !r.isLocal(t) })
	var axes []axis
	var channels int
	pictures := map[int]map[int]pageRef{}
	for _, t := range local {
		from, count := t.pageRange()
		if from >= len(r.pages) {
			r.truncated = true
			continue
		}
		if d == nil {
			if d, err = r.file.directoryAt(r.pages[from].directory); err != nil {
				return nil, nil, err
			}
			channels = max(1, int(p.SizeC)/max(1, d.integer(tagSamples, 1))) // SizeC counts samples.
			axes = inOrder(p.DimensionOrder, axis{'T', max(1, int(p.SizeT))}, axis{'Z', max(1, int(p.SizeZ))}, axis{'C', channels})
		}
		plane := t.firstPlane(axes)
		count = min(cmp.Or(count, len(r.pages)-from), product(axes)-plane)
		r.truncated = r.truncated || from+count > len(r.pages)
		// A page that is named twice is used once.
		for i := from; i < min(from+count, len(r.pages)) && !r.used[i]; i++ {
			r.used[i], r.next = true, i+1
			picture, channel := locate(axes, plane+i-from)
			if pictures[picture] == nil {
				pictures[picture] = map[int]pageRef{}
			}
			pictures[picture][channel] = r.pages[i].pageRef
		}
	}
	for _, picture := range slices.Sorted(maps.Keys(pictures)) {
		var part Part
		for _, channel := range slices.Sorted(maps.Keys(pictures[picture])) {
			part.planes = append(part.planes, pictures[picture][channel])
		}
		if len(part.planes) < channels && len(local) == len(p.TiffData) {
			part.err = refusal(fmt.Sprintf("the file holds only %d of its %d channels", len(part.planes), channels))
		}
		parts = append(parts, part)
	}
	return parts, d, nil
}

// pageRange returns the first page and the number of pages, which is 0 for all.
func (t tiffData) pageRange() (from, count int) {
	if t.IFD != nil {
		from, count = int(*t.IFD), 1
	}
	if declared := cmp.Or(t.PlaneCount, t.NumPlanes); declared != nil {
		count = int(*declared)
	}
	return from, count
}

// firstPlane returns the index of the first plane, or the number of planes if
// that lies outside the image.
func (t tiffData) firstPlane(axes []axis) (plane int) {
	for _, a := range axes {
		at := int([...]uint32{t.FirstC, t.FirstZ, t.FirstT}[strings.IndexByte("CZT", a.name)])
		if at >= a.size || product(axes) > 1<<52 {
			return product(axes)
		}
		plane = plane*a.size + at
	}
	return plane
}
