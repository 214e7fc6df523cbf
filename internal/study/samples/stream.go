package samples

import (
	"context"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/numeric/linalg"
	"github.com/lrrlab/lrrlab/internal/report/result"
)

// A [Stream] has at most batchPictures pictures in memory, and fewer if they would
// have more than batchValues features in all. Repeats are sought within a batch.
const (
	batchPictures = 2048
	batchValues   = 1 << 23
	// batchImages is for pictures that stay decoded.
	batchImages = 32
)

// Stream runs a step on an input a batch at a time, and keeps only the results.
// The batches do not depend on From and To, so shards agree with the whole.
type Stream struct {
	// Step returns the batch with its results.
	Step func(ctx context.Context, batch *Table) (*Table, error)
	// From and To bound the inputs whose results are kept.
	From, To int
	// Steps are those that the pictures go through.
	Steps Learned

	seen    int
	results []*result.Table
}

// AddPictures runs the step on all the batches of a table of pictures that hold a wanted input.
func (s *Stream) AddPictures(ctx context.Context, whole *Table) error {
	size := max(1, min(batchPictures, batchValues/max(1, s.Steps.Length)))
	if s.Steps.Patches > 0 {
		size = batchImages
	}
	for start := 0; start < whole.Total(); start += size {
		batch := whole.Take(linalg.Span(start, min(whole.Total(), start+size)))
		batch.pictures.KeepThumbnails = false
		within := core.WithProgress(ctx, func(p core.Progress) {
			done := float64(start-s.From) + min(0.99, p.Fraction)*float64(batch.Total())
			core.ReportProgress(ctx, "judging pictures", min(0.99, max(0, done/float64(s.To-s.From))))
		})
		if err := s.Add(within, batch); err != nil {
			return err
		}
	}
	core.ReportProgress(ctx, "judging pictures", 1)
	return nil
}

// Add runs the step on the next batch, which it takes over, if that holds a wanted input.
func (s *Stream) Add(ctx context.Context, batch *Table) error {
	from, to := max(0, s.From-s.seen), min(batch.Total(), s.To-s.seen)
	for i := range batch.rows {
		batch.rows[i].position = s.seen + i
	}
	if s.seen += batch.Total(); from >= to {
		return nil
	}
	judged, err := s.Step(ctx, batch)
	if err != nil {
		// A batch of only unreadable pictures has no features, but it has its rows.
		if judged = batch.refreshed(); judged.Len() > 0 || ctx.Err() != nil {
			return err
		}
	}
	results := judged.Results()
	results.Rows = results.Rows[from:to]
	s.results = append(s.results, results)
	return nil
}

// Results joins the results so far, with the usual columns and more.
func (s *Stream) Results(more ...string) *result.Table {
	return result.Join(append([]*result.Table{result.NewTable(Columns(more...)...)}, s.results...))
}
