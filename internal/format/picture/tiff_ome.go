package picture

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// ome is the part of OME-XML that says which page holds which plane.
type ome struct {
	UUID string `xml:",attr"`
	// BinaryOnly stands in for a description that lies in another file.
	BinaryOnly struct {
		MetadataFile string `xml:",attr"`
	}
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

func parseOME(text []byte) (doc ome, err error) {
	// Only ASCII attributes and file names matter, so any encoding is read as UTF-8.
	decoder := xml.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(disk.Text(text), nil)))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	if err := decoder.Decode(&doc); err != nil {
		return doc, fmt.Errorf("its OME description is malformed: %w", err)
	}
	return doc, nil
}

// descriptions remembers the last ones that were read from other files, as each serves a whole set.
var descriptions = fileCache[ome]{limit: 4, weigh: func(ome) int { return 1 }}

// readOME reads the description in an OME-TIFF or a companion file.
func readOME(path string) (ome, error) {
	return descriptions.get(path, func() (ome, error) {
		text, err := withTIFF(path, func(f *tiffFile) ([]byte, error) {
			first, err := f.directoryAt(f.first)
			if err != nil {
				return nil, err
			}
			return first.description(), nil
		})
		if errors.Is(err, ErrNotPicture) {
			text, err = os.ReadFile(path)
		}
		if err != nil {
			return ome{}, err
		}
		return parseOME(text)
	})
}

// beside returns the path of a file that a description names. It stays in this file's folder.
func (f *tiffFile) beside(name string) string {
	return filepath.Join(filepath.Dir(f.path), name[strings.LastIndexAny(name, `/\`)+1:])
}

// omeParts lists the pictures of each OME image that have a page in this file, then any page that none of them uses.
func (f *tiffFile) omeParts(first *directory, pages []page) (parts []Part, err error) {
	doc, err := parseOME(first.description())
	if err != nil {
		return nil, err
	}
	r := omeReader{file: f, uuid: doc.UUID, pages: pages, used: make([]bool, len(pages)), others: map[string][]page{}}
	if name := doc.BinaryOnly.MetadataFile; name != "" {
		r.description = f.beside(name)
		if doc, err = readOME(r.description); err != nil {
			return nil, refusal(fmt.Sprintf("its OME description is in %s, which cannot be read: %v", name, err))
		}
	}
	r.alone = doc.countFiles() <= 1
	if r.alone && len(pages) == 1 && first.next == 0 {
		return nil, nil // One page is one picture, even if it kept the description of a stack.
	}
	for _, image := range doc.Images {
		more, d, err := r.read(image.Pixels)
		if err != nil {
			return nil, err
		}
		if d != nil && !d.isPreview() && !d.isPreviewOf(first, image.Name) {
			parts = append(parts, more...)
		}
	}
	if !r.alone && !slices.Contains(r.used, true) {
		return nil, refusal("its OME description does not name it among the files of its set: has it been renamed?")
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

func (doc ome) countFiles() int {
	files := map[[2]string]bool{}
	for _, image := range doc.Images {
		for _, t := range image.Pixels.TiffData {
			files[[2]string{t.UUID.Value, t.UUID.FileName}] = true
		}
	}
	return len(files)
}

// isLocal tells whether planes are in this file, and not in another of its set.
func (r *omeReader) isLocal(t tiffData) bool {
	id := strings.TrimSpace(t.UUID.Value)
	if id != "" && r.uuid != "" {
		return r.alone || id == r.uuid
	}
	return r.alone || id+t.UUID.FileName == "" || strings.EqualFold(r.file.beside(t.UUID.FileName), filepath.Clean(r.file.path))
}

type omeReader struct {
	file *tiffFile
	// description is the path of the description, if that lies in another file.
	uuid, description string
	// alone says that the set has one file.
	alone bool
	pages []page
	used  []bool
	// others has the pages of the set's other files, by path.
	others map[string][]page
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
	r.addOtherChannels(pictures, p.TiffData, axes, channels)
	for _, picture := range slices.Sorted(maps.Keys(pictures)) {
		part := Part{description: r.description}
		for _, channel := range slices.Sorted(maps.Keys(pictures[picture])) {
			part.planes = append(part.planes, pictures[picture][channel])
		}
		if len(part.planes) < channels {
			part.err = refusal(fmt.Sprintf("only %d of its %d channels are in this file and those beside it", len(part.planes), channels))
		}
		parts = append(parts, part)
	}
	return parts, d, nil
}

// addOtherChannels completes pictures with the pages that other files of the set hold.
func (r *omeReader) addOtherChannels(pictures map[int]map[int]pageRef, all []tiffData, axes []axis, channels int) {
	if !slices.ContainsFunc(slices.Collect(maps.Values(pictures)), func(planes map[int]pageRef) bool { return len(planes) < channels }) {
		return
	}
	for _, t := range slices.DeleteFunc(slices.Clone(all), r.isLocal) {
		from, count := t.pageRange()
		plane, path := t.firstPlane(axes), r.file.beside(t.UUID.FileName)
		for i := range min(cmp.Or(count, maxPages), maxPages, product(axes)-plane) {
			picture, channel := locate(axes, plane+i)
			if _, has := pictures[picture][channel]; has || pictures[picture] == nil {
				continue
			}
			if _, opened := r.others[path]; !opened {
				r.others[path], _ = withTIFF(path, (*tiffFile).pages) // The picture's own error reports a missing page.
			}
			if from+i >= len(r.others[path]) {
				break
			}
			pictures[picture][channel] = pageRef{directory: r.others[path][from+i].directory, file: path}
		}
	}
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
