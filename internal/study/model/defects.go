package model

import (
	"github.com/lrrlab/lrrlab/core/threshold"
	"github.com/lrrlab/lrrlab/features/defects"
)

// OfDefects makes a model of a detector. If its pictures were known to be good,
// the model can hold a rate of false alarms.
func OfDefects(learned *defects.Learned, channel int, good bool) *Model {
	m := &Model{Defects: learned.Detector, Length: learned.Detector.Length()}
	m.FromPictures, m.Channel, m.Features, m.Threshold = true, channel, learned.Chain, threshold.Auto(learned.Scores)
	if good {
		m.Good = threshold.Calibrate(learned.Scores)
	}
	return m
}
