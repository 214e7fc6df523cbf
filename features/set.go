package features

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/core/checks"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// Entry is one picture of a Set, or one object in a picture.
type Entry struct {
	// Name is the path below the input folder, with forward slashes. A page of
	// a file or a frame of a video adds its number, as in "stack.tif#3", and an
	// object its own, as in "photo.jpg@2".
	Name string
	// Label is the picture's class, or empty if it has none.
	Label string
	// Path is the file that holds the picture.
	Path string
	// Page counts from 1, and is 0 in a file of one picture.
	Page int
	// Skipped is why the picture cannot be read, or empty.
	Skipped string
	// Object is the part of the picture that the entry is, or nil for the whole.
	Object *Object

	part      picture.Part
	joined    []Entry        // the files of all channels, if there are several
	listed    map[int]string // the label of each object that a list names, by its number
	decoded   bool
	pixels    Pixels
	size      image.Point
	thumbnail image.Image
	preview   image.Image
	sketch    *checks.Sketch
}

// FullPath names the picture as a list in any folder would.
func (e *Entry) FullPath() string {
	path, _ := filepath.Abs(e.Path) // fails only with no working folder, and then reading has
	if e.Page > 0 {
		path += fmt.Sprint("#", e.Page)
	}
	if e.Object != nil && e.Object.number > 0 {
		path += fmt.Sprint("@", e.Object.number)
	}
	return filepath.ToSlash(path)
}

// Seconds returns the time of a video's frame, or false for any other picture.
func (e *Entry) Seconds() (float64, bool) {
	if !e.part.IsFrame() {
		return 0, false
	}
	return e.part.Seconds(), true
}

// Pixels is a picture's stored type, such as "16-bit", and its range of values.
type Pixels = picture.Pixels

// Set lists pictures, and decodes them when they are used. Several goroutines may
// call its methods at once.
type Set struct {
	// Entries are in input order. Unreadable pictures keep their place.
	Entries []Entry
	// KeepThumbnails makes Each remember a thumbnail of every picture, in a
	// set small enough for that, so that Thumbnail need not decode it again.
	KeepThumbnails bool
	// KeepSketches makes Each decode finely enough for a sketch, and remember one
	// of every picture, so that Sketches need not decode it again.
	KeepSketches bool

	options FindOptions
	finder  string
	// mostAtOnce, if set, bounds the pictures that are visited at a time.
	mostAtOnce int
	// thumbnailSide, if larger, replaces ThumbnailSize.
	thumbnailSide int
	// partial marks a subset, which may have no readable picture.
	partial bool
	// mu guards what decoding adds to the entries, and readable.
	mu       sync.Mutex
	readable []int
	checked  atomic.Bool
}

// ThumbnailSize is the longer side of the thumbnails that a set keeps.
const ThumbnailSize = 64

// maxKeptThumbnails keeps the memory for thumbnails below 100 MB.
const maxKeptThumbnails = 6000

// Need says what a reader will do with a picture, so that decoders can leave
// out the rest. The zero Need is a grey picture at its full size.
type Need struct {
	// Width and Height are the size that the picture will be resized to. It
	// arrives with its own proportions, at its full size or at 3 times
	// this size or more. With both zero it keeps its size.
	Width, Height int
	// Color keeps all of a picture's channels. A grey picture has one plane
	// either way.
	Color bool

	// MostPixels, if set, shrinks the picture by the least whole factor that leaves no more.
	MostPixels int
}

// and returns the need that serves both readers.
func (n Need) and(other Need) Need {
	if n.Width+n.Height == 0 || other.Width+other.Height == 0 {
		return Need{Color: n.Color || other.Color}
	}
	return Need{Width: max(n.Width, other.Width), Height: max(n.Height, other.Height), Color: n.Color || other.Color}
}

// Each decodes the pictures in parallel and calls use with each one's index in
// Entries. A picture that cannot be read is marked as skipped instead, so ask
// for Readable afterwards. Each fails if nothing is left to read.
func (s *Set) Each(ctx context.Context, need Need, use func(i int, img *Image) error) error {
	return s.stream(ctx, s.Readable(), need, use)
}

// Check decodes the pictures that Each has not, after which Readable is final.
func (s *Set) Check(ctx context.Context) error {
	if s.checked.Load() {
		return nil
	}
	pending := slices.DeleteFunc(slices.Clone(s.Readable()), func(i int) bool { return s.entry(i).decoded })
	return s.stream(ctx, pending, thumbnailNeed(ThumbnailSize), func(int, *Image) error { return nil })
}

// thumbnailNeed asks for a picture that is at least side pixels wide and high.
func thumbnailNeed(side int) Need {
	size := side/picture.Oversampling + 1
	return Need{Width: size, Height: size, Color: side > ThumbnailSize}
}

func (s *Set) stream(ctx context.Context, indices []int, need Need, use func(int, *Image) error) error {
	var done atomic.Int64
	if s.KeepSketches {
		need = need.withSketch()
	}
	newlySkipped := make([]bool, len(indices))
	err := s.Visit(ctx, indices, func(k int) error {
		defer func() { core.ReportProgress(ctx, "reading pictures", float64(done.Add(1))/float64(len(indices))) }()
		i := indices[k]
		decoded, err := s.decode(ctx, i, need)
		if err != nil {
			// Skipping a picture that was read before would shift the later columns.
			if s.options.Strict || s.entry(i).decoded || picture.IsFatal(err) {
				return fmt.Errorf("%s: %w", s.Entries[i].Name, err)
			}
			newlySkipped[k] = s.markSkipped(i, err)
			return nil
		}
		s.markDecoded(i, decoded)
		img := need.image(decoded)
		if s.KeepSketches {
			s.keepSketch(i, img, decoded)
		}
		return use(i, img)
	})
	if err == nil {
		err = s.checkNotEmpty()
	}
	if err != nil {
		return err
	}
	for k, i := range indices {
		if newlySkipped[k] {
			s.warnIfSkipped(s.entry(i))
		}
	}
	s.checked.Store(true)
	return nil
}

// Visit calls do in parallel with each place in indices, which list entries.
// The frames of a video take their turns in ascending order, so that reading
// them decodes it once. The objects of a picture share a turn, for the same reason.
func (s *Set) Visit(ctx context.Context, indices []int, do func(k int) error) error {
	order := linalg.Span(0, len(indices))
	frames := slices.DeleteFunc(slices.Clone(order), func(k int) bool { return !s.Entries[indices[k]].part.IsFrame() })
	sorted := slices.SortedStableFunc(slices.Values(frames), func(a, b int) int {
		first, second := &s.Entries[indices[a]], &s.Entries[indices[b]]
		return cmp.Or(comparePaths(first.Path, second.Path), first.Page-second.Page)
	})
	for j, k := range frames {
		order[k] = sorted[j]
	}
	if s.HasObjects() {
		return s.visitObjects(ctx, indices, order, do)
	}
	return work.EachAtMost(ctx, cmp.Or(s.mostAtOnce, len(order)), len(order), func(j int) error { return do(order[j]) })
}

func (s *Set) entry(i int) Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.Entries[i]
}

func (s *Set) markSkipped(i int, cause error) (isNew bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if isNew = s.Entries[i].Skipped == ""; isNew {
		s.Entries[i].Skipped, s.readable = cause.Error(), nil
	}
	return isNew
}

func (s *Set) markDecoded(i int, decoded *picture.Picture) {
	var thumbnail image.Image
	if s.KeepThumbnails && len(s.Entries) <= maxKeptThumbnails && !s.entry(i).decoded {
		thumbnail = decoded.Thumbnail(max(ThumbnailSize, s.thumbnailSide))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if entry := &s.Entries[i]; !entry.decoded {
		entry.decoded, entry.pixels, entry.size, entry.thumbnail = true, decoded.Pixels(), image.Pt(decoded.Width, decoded.Height), thumbnail
	}
}

func (s *Set) warnIfSkipped(entry Entry) {
	if entry.Skipped != "" {
		s.options.warn(fmt.Sprintf("skipped %s: %s", entry.Name, entry.Skipped))
	}
}

func (s *Set) checkNotEmpty() error {
	if s.partial || len(s.Entries) == 0 || len(s.Readable()) > 0 {
		return nil
	}
	first := s.entry(0)
	if len(s.Entries) == 1 {
		return fmt.Errorf("%s: %s", first.Name, first.Skipped)
	}
	return fmt.Errorf("none of the %d pictures can be read; %s: %s", len(s.Entries), first.Name, first.Skipped)
}

func (s *Set) decode(ctx context.Context, i int, need Need) (*picture.Picture, error) {
	entry := &s.Entries[i]
	if entry.Object != nil {
		return s.cutOut(ctx, entry)
	}
	return s.read(ctx, entry, need)
}

// read decodes the whole picture of an entry.
func (s *Set) read(ctx context.Context, entry *Entry, need Need) (*picture.Picture, error) {
	if entry.joined != nil {
		return s.readJoined(ctx, entry.joined, need)
	}
	return s.readFile(ctx, entry, need, s.options.Channel)
}

func (s *Set) readFile(ctx context.Context, entry *Entry, need Need, channel int) (*picture.Picture, error) {
	s.options.reading(entry.Path)
	want := picture.Want{Width: need.Width, Height: need.Height, MostPixels: need.MostPixels, Gray: !need.Color, Channel: channel, Part: entry.part}
	if entry.part.IsFrame() {
		return picture.ReadFrame(ctx, want)
	}
	return picture.Read(entry.Path, want)
}

func (n Need) image(decoded *picture.Picture) *Image {
	var img *Image
	if n.Color {
		img = fromPlanes(decoded.Planes()...)
	} else {
		img = fromPlanes(decoded.Gray())
	}
	img.stack, img.full = !decoded.IsColor(), image.Pt(decoded.Width, decoded.Height)
	return img
}

// Image decodes entry i alone. An entry that is skipped gives its cause.
func (s *Set) Image(ctx context.Context, i int, need Need) (*Image, error) {
	decoded, err := s.decodeAlone(ctx, i, need)
	if err != nil {
		return nil, err
	}
	return need.image(decoded), nil
}

func (s *Set) decodeAlone(ctx context.Context, i int, need Need) (*picture.Picture, error) {
	if entry := s.entry(i); entry.Skipped != "" {
		return nil, fmt.Errorf("%s: %s", entry.Name, entry.Skipped)
	}
	decoded, err := s.decode(ctx, i, need)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Entries[i].Name, err)
	}
	return decoded, nil
}

// Pixels returns the stored type and range of entry i. It is the zero value
// until Each or Check has decoded the entry, and for a skipped entry.
func (s *Set) Pixels(i int) Pixels { return s.entry(i).pixels }

// Size returns the width and height of entry i, once it has been decoded.
func (s *Set) Size(i int) image.Point { return s.entry(i).size }

// Thumbnail returns a small copy of entry i, with its proportions, that is no
// longer than side or ThumbnailSize, whichever is more. Pictures of over 8 bits
// are stretched to fill the range. The image is shared and must not be changed.
func (s *Set) Thumbnail(ctx context.Context, i, side int) (image.Image, error) {
	entry := s.entry(i)
	if entry.thumbnail != nil && side <= ThumbnailSize {
		return entry.thumbnail, nil
	}
	side = max(side, ThumbnailSize)
	decoded, err := s.decode(ctx, i, thumbnailNeed(side))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry.Name, err)
	}
	return decoded.Thumbnail(side), nil
}

// Readable returns the indices of the entries that are not skipped so far. The
// slice is shared and must not be changed.
func (s *Set) Readable() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.readable == nil {
		s.readable = make([]int, 0, len(s.Entries))
		for i := range s.Entries {
			if s.Entries[i].Skipped == "" {
				s.readable = append(s.readable, i)
			}
		}
	}
	return slices.Clip(s.readable)
}

// Subset returns a set of copies of the given entries, in the given order.
// Having no readable picture is not an error in a subset.
func (s *Set) Subset(indices []int) *Set {
	subset := &Set{Entries: make([]Entry, len(indices)), KeepThumbnails: s.KeepThumbnails, KeepSketches: s.KeepSketches, options: s.options, finder: s.finder, mostAtOnce: s.mostAtOnce, partial: true}
	for k, i := range indices {
		subset.Entries[k] = s.entry(i)
	}
	return subset
}
