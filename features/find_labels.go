package features

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

func labelByFolder(entries []Entry) {
	shared, names := sharedFolder(entries), make([]string, len(entries))
	for i := range entries {
		names[i] = entries[i].Name[len(shared):]
	}
	// In train/cat/1.jpg the label lies below the split.
	if splits := dataset.Splits(names); !slices.Contains(splits, "") && slices.ContainsFunc(names, func(name string) bool { return strings.Count(name, "/") > 1 }) {
		for i, name := range names {
			_, names[i], _ = strings.Cut(name, "/")
		}
	}
	for i, name := range names {
		if folder, _, below := strings.Cut(name, "/"); below {
			entries[i].Label = folder
		}
	}
	if shared != "" && !slices.ContainsFunc(entries, func(e Entry) bool { return e.Label != "" }) {
		for i := range entries {
			entries[i].Label = filepath.Base(shared)
		}
	}
}

// sharedFolder returns the folder, with its final slash, that all names start with.
func sharedFolder(entries []Entry) string {
	if len(entries) == 0 {
		return ""
	}
	folderOf := func(name string) string { return name[:strings.LastIndex(name, "/")+1] }
	shared := folderOf(entries[0].Name)
	for i := range entries {
		for !strings.HasPrefix(entries[i].Name, shared) {
			shared = folderOf(shared[:len(shared)-1])
		}
	}
	return shared
}

// relabel applies options.Labels.
func relabel(entries []Entry, options FindOptions) error {
	if options.Labels == "" {
		return nil
	}
	labels := make([]string, len(entries))
	if options.Labels != dataset.NoLabels {
		if !disk.Exists(options.Labels) {
			return param.Usagef("there is no file %s: the labels of pictures are a CSV of paths and labels, or none", options.Labels)
		}
		names := make([]string, len(entries))
		for i := range entries {
			names[i] = entries[i].Name
		}
		options.reading(options.Labels)
		joined, notes, err := dataset.JoinLabels(options.Labels, names, options.Only)
		if err != nil {
			return err
		}
		for _, note := range notes {
			options.warn(note)
		}
		labels = joined
	}
	for i, label := range labels {
		entries[i].Label = label
	}
	return nil
}
