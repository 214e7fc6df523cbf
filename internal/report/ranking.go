package report

import (
	"errors"
	"strings"

	"github.com/lrrlab/lrrlab/internal/sheet"
	"github.com/lrrlab/lrrlab/result"
)

// rankingView is what ranking.js reads. It is stored by column, and the maps
// are keyed by rank from 0, since few samples of a large set have those parts.
type rankingView struct {
	Threshold float64          `json:"threshold"`
	Pinned    int              `json:"pinned"`
	Names     []string         `json:"names"`
	Labels    []string         `json:"labels"`
	Scores    []float64        `json:"scores"`
	Known     []int            `json:"known"`
	Notes     map[int]string   `json:"notes"`
	Pictures  map[int][]sprite `json:"pictures"`
	// Fields pairs each text that a CSV must quote or escape with its CSV field.
	Fields [][2]string `json:"fields"`
}

func viewRanking(r *result.Ranking, pictures *atlas) (*rankingView, error) {
	view := &rankingView{Threshold: r.Threshold, Notes: map[int]string{}, Pictures: map[int][]sprite{}}
	var line strings.Builder
	csv := sheet.NewWriter(&line)
	for rank, sample := range r.Samples {
		view.Names = append(view.Names, sample.Name)
		view.Labels = append(view.Labels, sample.Label)
		view.Scores = append(view.Scores, sample.Score)
		if sample.Pinned {
			view.Pinned++
		}
		if sample.Marked {
			view.Known = append(view.Known, rank)
		}
		if sample.Note != "" {
			view.Notes[rank] = sample.Note
		}
		if len(sample.Pictures) > 0 {
			view.Pictures[rank] = pictures.sprites(sample.Pictures)
		}
		for _, text := range []string{sample.Name, sample.Label} {
			line.Reset()
			if err := errors.Join(csv.Write([]string{text}), csv.Flush()); err != nil {
				return nil, err
			}
			if field := strings.TrimSuffix(line.String(), "\n"); field != text {
				view.Fields = append(view.Fields, [2]string{text, field})
			}
		}
	}
	return view, nil
}
