package features

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lrrlab/lrrlab/internal/format/picture"
)

// walker gathers the files below a folder that may be pictures.
type walker struct {
	root string
	// pattern, if set, must match a file's name or that of a folder above it.
	pattern string
	files   []Entry
	// entered holds the real paths of the folders seen, so that a loop of links ends.
	entered map[string]bool
	// links are entered after the real folders, so that those keep their names.
	links []folder
	// results holds the names of what earlier runs wrote.
	results map[string]bool
}

type folder struct {
	name, realPath string
	matched        bool
}

func walk(ctx context.Context, root, pattern string) ([]Entry, error) {
	w := &walker{root: root, pattern: pattern, entered: map[string]bool{}, results: map[string]bool{}}
	top, err := realPath(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	// A link that leads back above the input is a loop too.
	for above := filepath.Dir(top); above != top && !w.entered[above]; above = filepath.Dir(above) {
		w.entered[above] = true
	}
	w.links = []folder{{realPath: top, matched: pattern == ""}}
	for i := 0; i < len(w.links) && err == nil; i++ {
		err = w.enter(ctx, w.links[i])
	}
	return w.files, err
}

func realPath(name string) (string, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

func (w *walker) enter(ctx context.Context, dir folder) error {
	if w.entered[dir.realPath] || ctx.Err() != nil {
		return ctx.Err()
	}
	w.entered[dir.realPath] = true
	children, err := os.ReadDir(dir.realPath)
	if err != nil && dir.name == "" {
		return err
	}
	if err != nil {
		w.add(dir.name, "the folder cannot be read: "+errors.Unwrap(err).Error())
	}
	w.readResults(dir)
	for _, child := range children {
		if err := w.visit(ctx, dir, child); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) visit(ctx context.Context, dir folder, child fs.DirEntry) error {
	name := path.Join(dir.name, child.Name())
	if isHidden(child.Name()) || w.results[name] {
		return nil
	}
	next := folder{name: name, realPath: filepath.Join(dir.realPath, child.Name())}
	next.matched = dir.matched || doublestar.MatchUnvalidated(w.pattern, name)
	kind := child.Type()
	// Windows reports a junction as irregular.
	isLink := kind&(fs.ModeSymlink|fs.ModeIrregular) != 0
	if isLink {
		target, err := os.Stat(next.realPath)
		if err != nil {
			if next.matched {
				w.add(name, "it is a link that leads nowhere")
			}
			return nil
		}
		kind = target.Mode()
	}
	switch {
	case !kind.IsDir():
		if next.matched && (picture.HasExtension(name) || kind.IsRegular() && !isHarmless(name)) {
			w.add(name, "")
		}
	case !next.matched && !strings.Contains(w.pattern, "**") && strings.Count(name, "/") >= strings.Count(w.pattern, "/"):
	case isLink:
		var err error
		if next.realPath, err = filepath.EvalSymlinks(next.realPath); err != nil {
			return err
		}
		w.links = append(w.links, next)
	default:
		return w.enter(ctx, next)
	}
	if len(w.files) > maxEntries {
		return errTooMany
	}
	return nil
}

func (w *walker) add(name, skipped string) {
	w.files = append(w.files, Entry{Name: name, Path: filepath.Join(w.root, name), Skipped: skipped})
}

// readResults adds the outputs that a run.json of lrrlab lists to w.results.
// Other pictures in the same folder are still found.
func (w *walker) readResults(dir folder) {
	name := filepath.Join(dir.realPath, "run.json")
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return
	}
	var record struct {
		Program string
		Outputs map[string]json.RawMessage
	}
	text, err := os.ReadFile(name)
	if err != nil || json.Unmarshal(text, &record) != nil || record.Program != "lrrlab" {
		return
	}
	for output := range record.Outputs {
		w.results[path.Join(dir.name, output)] = true
	}
}

// isHidden matches dot files, and the folders in which archivers, file
// servers and Windows keep previews and deleted files.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") ||
		slices.Contains([]string{"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information"}, name)
}

// isHarmless matches the names of files that hold no picture of their own: text, tables, code, sound,
// backups, and the sidecars of cameras and viewers. Any other file is looked into.
var isHarmless = regexp.MustCompile(`(?i)(~|(^|/)(readme|licen[cs]e|copying|makefile|dicomdir)|\.(` +
	`txt|md|rst|log|html?|json|jsonl|xml|ya?ml|toml|ini|cfg|csv|tsv|xlsx?|db|lua|py|ipynb|r|m|sh|mp3|m4a|wav|` +
	`bak|orig|tmp|part|partial|filepart|crdownload|thm|lrv|lrf|xmp|aae|srt|ome|ovr|tfw|jgw|pgw|prj))$`).MatchString
