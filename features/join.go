package features

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// joinedEntries applies options.Join. A picture has the name of its first channel.
func joinedEntries(ctx context.Context, input string, options *FindOptions) ([]Entry, error) {
	marks := strings.Split(options.Join, ",")
	for i := range marks {
		if marks[i] = strings.TrimSpace(marks[i]); marks[i] == "" {
			return nil, param.Usagef("%q leaves a channel empty: write them as _d0,_d1", options.Join)
		}
	}
	if sheet.HasExtension(input) {
		return joinListed(ctx, input, marks, options)
	}
	return joinByName(ctx, input, marks, options)
}

func joinByName(ctx context.Context, input string, marks []string, options *FindOptions) (entries []Entry, err error) {
	files, err := findEntries(ctx, input, options)
	if err != nil {
		return nil, err
	}
	var choices []string
	for _, mark := range marks {
		choices = append(choices, "("+strings.NewReplacer(`\?`, `[^/]`, `\*`, `[\pL\pN]*`).Replace(regexp.QuoteMeta(mark))+")")
	}
	// The last match before the extension counts.
	pattern, err := regexp.Compile(`^.*(?:` + strings.Join(choices, "|") + `)([^/]*\.[^/]*)$`)
	if err != nil {
		return nil, err
	}
	places, ranks, most := map[[2]string]int{}, map[string]int{}, len(marks)
	for _, file := range files {
		at := pattern.FindStringSubmatchIndex(file.Name)
		if at == nil {
			file.Skipped = "its name tells no channel"
			entries = append(entries, file)
			continue
		}
		ranks[file.Name] = slices.IndexFunc(at[2:], func(i int) bool { return i >= 0 }) / 2
		key := [2]string{file.Name[:at[2+2*ranks[file.Name]]], file.Name[at[len(at)-2]:]}
		if _, seen := places[key]; !seen {
			places[key], entries = len(entries), append(entries, Entry{})
		}
		entry := &entries[places[key]]
		entry.joined = append(entry.joined, file)
		most = max(most, len(entry.joined))
	}
	if len(places) == 0 || most == 1 {
		return nil, param.Usagef("no two files in %s differ only in %s: give the part of their names that tells the channel, such as _d?", input, strings.Join(marks, ","))
	}
	for _, i := range places {
		channels := entries[i].joined
		slices.SortStableFunc(channels, func(a, b Entry) int { return ranks[a.Name] - ranks[b.Name] })
		entries[i] = joinedEntry(channels, most)
	}
	return entries, nil
}

func joinListed(ctx context.Context, list string, columns []string, options *FindOptions) (entries []Entry, err error) {
	labels := "label"
	if options.Labels != "" && options.Labels != dataset.NoLabels && !sheet.HasExtension(options.Labels) {
		labels, options.Labels = options.Labels, ""
	}
	options.reading(list)
	rows, err := dataset.ReadColumns(list, columns, labels)
	if err != nil {
		return nil, err
	}
	var files []Entry
	for _, row := range rows {
		for _, listed := range row.Cells[:len(columns)] {
			file := listedEntry(filepath.Dir(list), strings.ReplaceAll(listed, `\`, "/"))
			if file.Label = row.Cells[len(columns)]; listed == "" {
				return nil, fmt.Errorf("%s: row %d lacks a channel's path: fill it in or remove the row", list, row.Line)
			}
			files = append(files, file)
		}
	}
	if err := nameFromSharedFolder(files); err != nil {
		return nil, err
	}
	if files, err = splitPages(ctx, files, true, *options); err != nil {
		return nil, err
	}
	if len(files) != len(rows)*len(columns) {
		return nil, param.Usagef("a file in %s has several pages: name one, as in stack.tif#3", list)
	}
	for channels := range slices.Chunk(files, len(columns)) {
		entries = append(entries, joinedEntry(channels, len(columns)))
	}
	return entries, nil
}

func joinedEntry(channels []Entry, count int) Entry {
	entry := channels[0]
	if entry.joined = channels; len(channels) < count {
		entry.Skipped = fmt.Sprintf("it has only %d of the %d channels", len(channels), count)
	}
	if i := slices.IndexFunc(channels, func(e Entry) bool { return e.Skipped != "" }); i > 0 {
		entry.Skipped = path.Base(channels[i].Name) + ": " + channels[i].Skipped
	}
	return entry
}

func (s *Set) readJoined(ctx context.Context, files []Entry, need Need) (_ *picture.Picture, err error) {
	channels := make([]*picture.Picture, len(files))
	for i := range files {
		if channels[i], err = s.readFile(ctx, &files[i], need, 0); err != nil {
			return nil, fmt.Errorf("%s: %w", path.Base(files[i].Name), err)
		}
	}
	return picture.Join(channels, s.options.Channel)
}

// IsFile tells whether the entry is all of one file, and not a page, an object or joined channels.
func (e *Entry) IsFile() bool { return e.Page == 0 && e.Object == nil && e.joined == nil }
