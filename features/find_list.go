package features

import (
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// listedEntries reads a list whose relative paths start from its own folder. It
// clears options.Labels if that names a column.
func listedEntries(ctx context.Context, list string, options *FindOptions) ([]Entry, error) {
	column := ""
	options.listed = true
	if !sheet.HasExtension(options.Labels) {
		column, options.Labels = options.Labels, ""
	}
	examples, err := dataset.ReadExamples(list, column, options.Only)
	if err != nil {
		return nil, err
	}
	rows := examples.Entries
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = listedEntry(filepath.Dir(list), row.Path)
		entries[i].Label = row.Label
	}
	entries = listObjects(entries)
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e Entry) bool { return disk.Exists(e.Path) }) {
		return nil, param.Usagef("none of the files in %s exists, such as %s: paths start from the list's own folder", list, entries[0].Path)
	}
	if err := nameFromSharedFolder(entries); err != nil {
		return nil, err
	}
	if entries, err = splitPages(ctx, entries, true, *options); err != nil {
		return nil, err
	}
	seen := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if seen[entry.Name] {
			return nil, param.Usagef("%s lists %s twice: keep one row for it", list, entry.Name)
		}
		seen[entry.Name] = true
	}
	return entries, nil
}

func listedEntry(folder, listed string) Entry {
	if raw := disk.Unescape(listed); raw != listed {
		// A list is UTF-8, so it must escape a name that is not.
		if entry := listedEntry(folder, raw); disk.Exists(entry.Path) {
			return entry
		}
	}
	file := filepath.FromSlash(listed)
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder, file)
	}
	return fileEntry(path.Clean(listed), file)
}

// nameFromSharedFolder renames the entries from the folder that holds them all
// if any name leads out of the list's folder, since names become output paths.
func nameFromSharedFolder(entries []Entry) error {
	if !slices.ContainsFunc(entries, func(e Entry) bool { return !filepath.IsLocal(e.Name) }) {
		return nil
	}
	for i, entry := range entries {
		folder, err := filepath.Abs(filepath.Dir(entry.Path))
		if err != nil {
			return err
		}
		entries[i].Name = path.Join(filepath.ToSlash(folder), path.Base(entry.Name))
	}
	shared := sharedFolder(entries)
	for i := range entries {
		entries[i].Name = entries[i].Name[len(shared):]
	}
	return nil
}
