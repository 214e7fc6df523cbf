package dataset

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/maruel/natural"
	"gonum.org/v1/gonum/mat"

	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/param"
)

// ReadTracks reads feature tracks: a text table of track, frame, x and y, or an
// array of (x, y) or (x, y, w) × points × frames, as in Hopkins 155. The set's
// X has x and y of each frame in turn, and NaN where a point was not seen.
// Options.Samples does not apply.
func ReadTracks(ctx context.Context, path string, options Options) (set *Set, err error) {
	err = withFile(path, func(file *io.SectionReader) error {
		if isArrayFile(path) {
			set, err = arrayTracks(ctx, path, file, options)
		} else if err = refuseVariable(options.Var); err == nil {
			set, err = tableTracks(file, options.Labels)
		}
		if err == nil {
			options.Purpose.clearNA(set.Labels)
		}
		return err
	})
	return set, err
}

// FindTracks lists the files of tracks below a folder, in natural order: those
// named *_truth.mat as in Hopkins 155 if there are any, else all data files
// but earlier results.
func FindTracks(folder string) ([]string, error) {
	var all, truths []string
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch hidden := name != "." && strings.HasPrefix(filepath.Base(name), "."); {
		case err != nil:
			return err
		case entry.IsDir() && (hidden || name != "." && disk.Exists(filepath.Join(path, "run.json"))):
			return fs.SkipDir
		case entry.IsDir() || hidden:
		case strings.HasSuffix(name, "_truth.mat"):
			truths = append(truths, path)
		case isArrayFile(name) || isOneOf(extension(name), ".csv .tsv"):
			all = append(all, path)
		}
		return nil
	})
	if truths != nil {
		all = truths
	}
	if err == nil && all == nil {
		err = param.Usagef("%s holds no tracks: give a folder of .mat or .csv files, or one such file", folder)
	}
	slices.SortFunc(all, natural.Compare)
	return all, err
}

func arrayTracks(ctx context.Context, path string, file *io.SectionReader, options Options) (*Set, error) {
	data, vs, err := readData(path, file, options.Var)
	if err != nil {
		return nil, err
	}
	if len(data.Shape) != 3 || data.Shape[0] < 2 || data.Shape[0] > 3 {
		return nil, fmt.Errorf("the data is %s, and tracks are 2 or 3 coordinates × points × frames: save them so, or as a CSV of track,frame,x,y", array.Describe(data.Shape))
	}
	coordinates, n, frames := data.Shape[0], data.Shape[1], data.Shape[2]
	stored, err := data.Columns(ctx, 2, 0, frames)
	if err != nil {
		return nil, err
	}
	s := &arraySource{data: data, whole: Set{X: mat.NewDense(2*frames, n, nil)}}
	s.whole.X.Apply(func(i, j int, _ float64) float64 {
		v := stored.At(i%2*n+j, i/2)
		if coordinates == 3 {
			v /= stored.At(2*n+j, i/2)
		}
		if !isFinite(v) {
			return math.NaN()
		}
		return v
	}, s.whole.X)
	labels, err := s.findLabels(vs.where(func(a *array.Array) bool { return len(a.Shape) < 3 }), options.Labels, []int{n})
	if err == nil && labels != nil {
		err = labels.attach(&s.whole, n)
	}
	fillNames(&s.whole, 0)
	return &s.whole, err
}

// trackHeadings are the names that trackers give to track, frame, x and y,
// in order of preference.
var trackHeadings = [4][]string{
	{"track", "trajectory", "particle", "point", "feature", "id"},
	{"frame", "t", "time", "positiont"},
	{"x", "positionx", "xposition", "posx", "xpx", "u"},
	{"y", "positiony", "yposition", "posy", "ypx", "v"},
}

// trackColumns returns the columns of track, frame, x and y.
func (l *layout) trackColumns() ([]*column, error) {
	if l.header.Cells == nil && len(l.columns) >= 4 {
		return l.columns[:4], nil
	}
	var found []*column
	for _, headings := range trackHeadings {
		at := -1
		for i := 0; i < len(headings) && at < 0; i++ {
			at = slices.IndexFunc(l.columns, func(c *column) bool { return baseName(c.name) == headings[i] })
		}
		if at < 0 {
			return nil, fmt.Errorf("no column is headed %s (the first row is %.60q): tracks need the columns track,frame,x,y", headings[0], strings.Join(l.top(), ","))
		}
		found = append(found, l.columns[at])
	}
	return found, nil
}

// trackLabels sets the column of labels, if there is one, or returns their file.
func (l *layout) trackLabels(used []*column, choice string) (file string, err error) {
	if choice != "" {
		return l.chooseLabels(choice)
	}
	return "", l.findLabel(filter(l.columns, func(c *column) bool {
		return !slices.Contains(used, c) && !c.isEmpty() && (isLabelName(c.name) || isOneOf(baseName(c.name), "object body") || l.header.Cells == nil)
	}), nil)
}

// observation is a track's position in a frame.
type observation struct {
	line, track int
	frame, x, y float64
}

func tableTracks(file *io.SectionReader, labels string) (*Set, error) {
	l, rows, err := readBody(file)
	if err != nil {
		return nil, err
	}
	columns, err := l.trackColumns()
	if err != nil {
		return nil, err
	}
	labelFile, err := l.trackLabels(columns, labels)
	if err != nil {
		return nil, err
	}
	set, tracks := &Set{Notes: l.notes, Warnings: l.warnings}, map[string]int{}
	if l.label != nil {
		set.Notes = append(set.Notes, fmt.Sprintf("labels from %v", l.label))
	}
	observations := make([]observation, len(rows))
	for i, row := range rows {
		if observations[i], err = l.observation(row, columns); err != nil {
			return nil, err
		}
		name := normalizeLabel(cell(row, columns[0].index))
		if _, known := tracks[name]; !known {
			tracks[name], set.Names = len(tracks), append(set.Names, name)
		}
		observations[i].track = tracks[name]
		if err := l.labelTrack(set, tracks[name], row); err != nil {
			return nil, err
		}
	}
	if set.X, err = trackMatrix(observations, set.Names); err != nil {
		return nil, err
	}
	return set, attachLabelFile(set, labelFile, len(tracks))
}

func (l *layout) observation(row sheet.Row, columns []*column) (s observation, err error) {
	s = observation{line: row.Line, x: math.NaN(), y: math.NaN()}
	if name := normalizeLabel(cell(row, columns[0].index)); name == "" || isNA(name) {
		return s, fmt.Errorf("row %d, %v names no track: fill it in or remove the row", row.Line, columns[0])
	}
	if err := checkText(row, columns[0].index); err != nil {
		return s, err
	}
	if s.frame, err = l.number(row, columns[1]); err != nil {
		return s, err
	}
	// A point that lacks a coordinate was not seen. A row that ends after one was cut short.
	x, y := sheet.IsMissing(cell(row, columns[2].index)), sheet.IsMissing(cell(row, columns[3].index))
	if x && y || (x || y) && len(row.Cells) > max(columns[2].index, columns[3].index) {
		return s, nil
	}
	if s.x, err = l.number(row, columns[2]); err == nil {
		s.y, err = l.number(row, columns[3])
	}
	return s, err
}

// labelTrack takes a track's label from whichever of its rows have one.
func (l *layout) labelTrack(set *Set, track int, row sheet.Row) error {
	if l.label == nil {
		return nil
	}
	label := normalizeLabel(cell(row, l.label.index))
	if isNA(label) {
		label = ""
	}
	switch {
	case track == len(set.Labels):
		set.Labels = append(set.Labels, label)
	case set.Labels[track] == "":
		set.Labels[track] = label
	case label != "" && label != set.Labels[track]:
		return fmt.Errorf("row %d, %v labels track %q as %q, and an earlier row as %q: give it one label, or --labels none",
			row.Line, l.label, set.Names[track], label, set.Labels[track])
	}
	return checkText(row, l.label.index)
}

func trackMatrix(observations []observation, names []string) (*mat.Dense, error) {
	frames := map[float64]int{}
	for _, s := range observations {
		frames[s.frame] = 0
	}
	for f, frame := range slices.Sorted(maps.Keys(frames)) {
		frames[frame] = f
	}
	if len(frames) == 0 {
		return nil, errNoRows
	}
	what := fmt.Sprintf("a matrix of %d tracks in %d frames", len(names), len(frames))
	if err := memory.Check(16*float64(len(frames))*float64(len(names)), what, "cut the video into shorter clips"); err != nil {
		return nil, err
	}
	x := mat.NewDense(2*len(frames), len(names), slices.Repeat([]float64{math.NaN()}, 2*len(frames)*len(names)))
	for _, s := range observations {
		i := 2 * frames[s.frame]
		if earlier := x.At(i, s.track); !math.IsNaN(earlier) && (earlier != s.x || x.At(i+1, s.track) != s.y) {
			return nil, fmt.Errorf("row %d gives track %q a second point in frame %v: keep one", s.line, names[s.track], s.frame)
		}
		x.Set(i, s.track, s.x)
		x.Set(i+1, s.track, s.y)
	}
	return x, nil
}
