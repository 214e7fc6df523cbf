package features

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/format/picture"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

// chooseVideos returns the videos to read. A folder's videos are left out if it
// holds pictures, which their frames would far outnumber.
func chooseVideos(files []contents, chosen bool, options FindOptions) (videos []*contents) {
	for i, file := range files {
		if errors.Is(file.err, picture.ErrVideo) {
			videos = append(videos, &files[i])
		}
	}
	isPicture := func(file contents) bool { return file.err == nil || picture.HasExtension(file.path) }
	if chosen || videos == nil || !slices.ContainsFunc(files, isPicture) {
		return videos
	}
	which := "the video " + videos[0].path
	if len(videos) > 1 {
		which = fmt.Sprintf("%d videos, such as %s", len(videos), videos[0].path)
	}
	options.warn("read the pictures, and left out " + which + ": to read frames, give only videos as the input, or a list")
	return nil
}

// listFrames fills in the contents of videos, and warns of the damaged ones.
func listFrames(ctx context.Context, videos []*contents, options FindOptions) error {
	var done atomic.Int64
	err := work.Each(ctx, len(videos), func(i int) error {
		file := videos[i]
		core.ReportProgress(ctx, "counting frames", float64(done.Load())/float64(len(videos)))
		if file.parts, file.err = picture.Frames(ctx, file.path); picture.IsFatal(file.err) {
			return fmt.Errorf("%s: %w", file.path, file.err)
		}
		core.ReportProgress(ctx, "counting frames", float64(done.Add(1))/float64(len(videos)))
		return nil
	})
	if err != nil {
		return err
	}
	for _, file := range videos {
		if file.err != nil || file.parts[0].Damage() == "" {
			continue
		}
		message := fmt.Sprintf("%s is damaged, so frames may be wrong or missing: %s", file.path, file.parts[0].Damage())
		if options.Strict {
			return errors.New(message)
		}
		options.warn(message)
	}
	return nil
}
