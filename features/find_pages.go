package features

import (
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// fileEntry reads a final "#3" as a page, unless the file is really so named.
func fileEntry(name, path string) Entry {
	if at := strings.LastIndexByte(path, '#'); at > 0 && !disk.Exists(path) {
		if page, err := strconv.Atoi(path[at+1:]); err == nil && page > 0 {
			return Entry{Name: name, Path: path[:at], Page: page}
		}
	}
	return Entry{Name: name, Path: path}
}

// contents is what a file holds, or why it cannot be read.
type contents struct {
	path  string
	parts []picture.Part
	err   error
}

// splitPages gives each page or frame of a file its own entry, or only the one
// that an entry names. Unless the user chose the files one by one, it leaves
// out, with a warning, those that neither are nor are named like pictures.
func splitPages(ctx context.Context, files []Entry, chosen bool, options FindOptions) ([]Entry, error) {
	var found []contents
	place := make(map[string]int, len(files))
	for _, file := range files {
		if _, seen := place[file.Path]; !seen {
			place[file.Path], found = len(found), append(found, contents{path: file.Path})
		}
	}
	err := work.Each(ctx, len(found), func(i int) error {
		found[i].parts, found[i].err = picture.Parts(found[i].path)
		return nil
	})
	if err == nil {
		err = listFrames(ctx, chooseVideos(found, chosen, options), options)
	}
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(files))
	var unknown []string
	for _, file := range files {
		switch inside := found[place[file.Path]]; {
		case file.Skipped != "":
			entries = append(entries, file)
		case inside.err == nil:
			entries = appendPages(entries, file, inside.parts)
		case errors.Is(inside.err, picture.ErrVideo): // chooseVideos has warned of it.
		case !chosen && !picture.HasExtension(file.Path) && errors.Is(inside.err, picture.ErrNotPicture):
			unknown = append(unknown, file.Name)
		default:
			file.Skipped = inside.err.Error()
			entries = append(entries, file)
		}
		if len(entries) > maxEntries {
			return nil, errTooMany
		}
	}
	if unknown != nil {
		options.warn(fmt.Sprintf("left out %s in no known format of pictures: %s", english.Plural(len(unknown), "file", ""), examplesOf(unknown)))
	}
	return withoutLaterChannels(entries, place, chosen, options), nil
}

// examplesOf names some files: first one of each extension.
func examplesOf(names []string) string {
	var first, rest []string
	seen := map[string]bool{}
	for _, name := range names {
		if seen[path.Ext(name)] {
			rest = append(rest, name)
		} else {
			first, seen[path.Ext(name)] = append(first, name), true
		}
	}
	return disk.SomeOf(append(first, rest...))
}

// withoutLaterChannels keeps one entry for a picture whose channels lie in several of the input's files.
func withoutLaterChannels(entries []Entry, input map[string]int, chosen bool, options FindOptions) []Entry {
	kept := entries[:0]
	for _, entry := range entries {
		others, before := entry.part.OtherFiles()
		for _, other := range others {
			options.reading(other)
		}
		i := slices.IndexFunc(before, func(other string) bool { _, given := input[other]; return given })
		if i >= 0 {
			entry.Skipped = "it is a channel of " + filepath.Base(before[i])
		}
		if i < 0 || chosen {
			kept = append(kept, entry)
		}
	}
	return kept
}

func partName(part picture.Part) string {
	if part.IsFrame() {
		return "frame"
	}
	return "page"
}

func appendPages(entries []Entry, file Entry, parts []picture.Part) []Entry {
	add := func(entry Entry, part picture.Part) {
		if entry.part = part; part.Err() != nil {
			entry.Skipped = part.Err().Error()
		}
		entries = append(entries, entry)
	}
	switch {
	case file.Page > len(parts):
		file.Skipped = fmt.Sprintf("the file's last %s is %d", partName(parts[0]), len(parts))
		entries = append(entries, file)
	case file.Page > 0 || len(parts) == 1 && !parts[0].IsFrame():
		add(file, parts[max(file.Page, 1)-1])
	default:
		for i, part := range parts {
			add(Entry{Name: fmt.Sprintf("%s#%d", file.Name, i+1), Label: file.Label, Path: file.Path, Page: i + 1}, part)
		}
	}
	return entries
}
