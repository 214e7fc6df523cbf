package features

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/maruel/natural"

	"github.com/lrrlab/lrrlab/internal/dataset"
	"github.com/lrrlab/lrrlab/internal/format/sheet"
	"github.com/lrrlab/lrrlab/param"
)

// maxEntries is the most pictures that a Set lists.
const maxEntries = 5_000_000

var errTooMany = fmt.Errorf("there are over %d pictures: run on a part of them at a time", maxEntries)

// FindOptions adjust Find and the Set that it returns.
type FindOptions struct {
	// Labels replaces the labels of sub-folders or of a list. It is "none", a
	// CSV file of paths and labels, or the name of a column of the input list.
	Labels string
	// Channel picks one channel of every picture, counted from 1.
	Channel int
	// Join makes one picture of channels that are separate files. For a list it
	// names the columns of paths: "dna,actin". Otherwise it is the part of a name
	// that tells the channel, as "_d0,_d1" or as a pattern "_d?", in which ? is any
	// character and * any letters and digits.
	Join string
	// Only keeps some rows of a list: see [dataset.ReadExamples].
	Only dataset.Purpose
	// Strict makes an unreadable picture an error instead of a skipped entry.
	Strict bool
	// Warn, if set, is called once for each skipped picture and damaged video,
	// for videos that are left out, and for labels that match no picture.
	Warn func(message string)
	// OnRead, if set, is called whenever a file is read, from any goroutine.
	OnRead func(path string)

	listed bool
}

// IsListed tells whether a list gave the pictures their order.
func (s *Set) IsListed() bool { return s.options.listed }

func (o FindOptions) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
}

func (o FindOptions) reading(path string) {
	if o.OnRead != nil {
		o.OnRead(path)
	}
}

// Find lists pictures, and decodes only videos to do so. The input is a folder, a pattern
// such as "photos/**/*.jpg", one picture or video, or a CSV list of paths and labels.
//
// A list keeps its order. Other pictures come in natural order ("2" before
// "10"), labelled by the first level of sub-folders that tells them apart,
// or by the next if those are all splits, such as train and test.
// Hidden files and the results of earlier runs are left out, and so are the
// videos of a folder that also holds pictures.
func Find(ctx context.Context, input string, options FindOptions) (*Set, error) {
	if options.Channel < 0 {
		return nil, param.Usagef("channels count from 1, so there is no channel %d", options.Channel)
	}
	find := findEntries
	if options.Join != "" {
		find = joinedEntries
	}
	entries, err := find(ctx, input, &options)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		return nil, param.Usagef("found no pictures in %s: lrrlab reads PNG, JPEG, TIFF, HEIC, AVIF, GIF, BMP, WebP, Netpbm and videos", input)
	}
	if err := relabel(entries, options); err != nil {
		return nil, err
	}
	set := &Set{Entries: entries, options: options}
	if err := set.checkNotEmpty(); err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if entry.Skipped != "" && options.Strict {
			return nil, fmt.Errorf("%s: %s", entry.Name, entry.Skipped)
		}
		set.warnIfSkipped(entry)
	}
	return set, nil
}

func findEntries(ctx context.Context, input string, options *FindOptions) ([]Entry, error) {
	single := fileEntry(filepath.Base(input), input)
	info, err := os.Stat(single.Path)
	root, pattern := input, ""
	switch {
	case err != nil && strings.ContainsAny(input, "*?[{"):
		root, pattern = doublestar.SplitPattern(filepath.ToSlash(filepath.Clean(input)))
		if !doublestar.ValidatePattern(pattern) {
			return nil, param.Usagef("%s is neither a file nor a valid pattern", input)
		}
	case errors.Is(err, fs.ErrNotExist):
		return nil, param.Usagef("there is no file or folder %s", input)
	case err != nil:
		return nil, err
	case !info.IsDir() && sheet.HasExtension(input):
		return listedEntries(ctx, input, options)
	case !info.IsDir():
		return splitPages(ctx, []Entry{single}, true, *options)
	}
	entries, err := walk(ctx, root, pattern)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(entries, func(a, b Entry) int { return comparePaths(a.Name, b.Name) })
	if entries, err = splitPages(ctx, entries, false, *options); err != nil {
		return nil, err
	}
	labelByFolder(entries)
	return entries, nil
}

// comparePaths orders paths naturally, a folder at a time.
func comparePaths(a, b string) int {
	for {
		headA, restA, moreA := strings.Cut(a, "/")
		headB, restB, moreB := strings.Cut(b, "/")
		if headA != headB {
			return cmp.Or(natural.Compare(headA, headB), strings.Compare(headA, headB))
		}
		if !moreA || !moreB {
			return len(a) - len(b)
		}
		a, b = restA, restB
	}
}
