package samples

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Output is the folder that pictures are exported to.
type Output interface {
	Create(name string) (*os.File, error)
	Link(target, name string) error
}

// Export copies or links each entry of a set into its folder below parent, and
// lists the new files. Folders whose names would clash are numbered. A page of a
// file, a frame of a video or an object becomes a 16-bit PNG.
func Export(ctx context.Context, set *features.Set, folders []string, out Output, parent string, link bool) (*result.Table, error) {
	paths, pathOf, taken := make([]string, len(folders)), map[string]string{}, takenNames{}
	for _, folder := range slices.Compact(slices.Sorted(slices.Values(folders))) {
		pathOf[folder] = path.Join(parent, taken.take(fileName(folder), ""))
	}
	for i, folder := range folders {
		paths[i] = pathOf[folder]
	}
	files, names := result.NewTable(Name, "file"), exportNames(set.Entries, paths)
	for i, name := range names {
		files.Add(result.Text(set.Entries[i].Name), result.Text(name))
	}
	return files, set.Visit(ctx, linalg.Span(0, len(names)), func(i int) error {
		if !link || !set.Entries[i].IsFile() {
			return copyPicture(ctx, set, i, out, names[i])
		}
		// Results are moved once written, which a relative link would not survive.
		target, err := filepath.Abs(set.Entries[i].Path)
		if err != nil {
			return err
		}
		return out.Link(target, names[i])
	})
}

// copyPicture gives the copy its source's permissions, so a private picture stays private.
func copyPicture(ctx context.Context, set *features.Set, i int, out Output, name string) (err error) {
	source, err := os.Open(set.Entries[i].Path)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	file, err := out.Create(name)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	_ = file.Chmod(info.Mode().Perm()) // fails on a file system without permissions
	if set.Entries[i].IsFile() {
		_, err = io.Copy(file, source)
		return err
	}
	page, err := set.Image(ctx, i, features.Need{Color: true})
	if err != nil {
		return err
	}
	// Integer pixels are kept exactly, and floats that lie outside 0 to 1 are stretched.
	low, high := float32(0), float32(1)
	for _, plane := range page.Planes {
		low, high = min(low, slices.Min(plane)), max(high, slices.Max(plane))
	}
	return page.WriteDeepPNG(file, low, high)
}

// exportNames keeps the pictures' own file names if all differ, and otherwise
// works their folders into them. Any clash that is left gets a number.
func exportNames(entries []features.Entry, folders []string) []string {
	bases, pictures := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		bases[folded(path.Base(entry.Name))], pictures[entry.Name] = true, true
	}
	names, taken := make([]string, len(entries)), takenNames{}
	for i, entry := range entries {
		stem, extension := entry.Name, ".png"
		if len(bases) == len(pictures) {
			stem = path.Base(stem)
		}
		if entry.IsFile() {
			extension = filepath.Ext(entry.Path)
		}
		names[i] = taken.take(path.Join(folders[i], fileName(strings.TrimSuffix(stem, extension))), extension)
	}
	return names
}

// folded is equal for names that are one file on macOS or Windows.
func folded(name string) string { return strings.ToLower(norm.NFC.String(name)) }

// takenNames counts the uses of each folded name.
type takenNames map[string]int

// take returns stem+extension, with a number if that name is taken.
func (t takenNames) take(stem, extension string) string {
	name := stem + extension
	for first := folded(name); t[folded(name)] > 0; {
		t[first]++
		name = fmt.Sprint(stem, "-", t[first], extension)
	}
	t[folded(name)] = 1
	return name
}

// fileName makes any text one visible name that every system allows.
func fileName(text string) string {
	const longest = 200
	name := strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) {
			return '_'
		}
		return r
	}, disk.Escape(text))
	name = strings.ToValidUTF8(name[max(0, len(name)-longest):], "")
	if strings.HasPrefix(name, ".") || !filepath.IsLocal(name) {
		name = "_" + name
	}
	return name
}
