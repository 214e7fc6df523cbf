package features

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/lrrlab/lrrlab/internal/numeric/face"
	"github.com/lrrlab/lrrlab/internal/system/cache"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/weights"
	"github.com/lrrlab/lrrlab/param"
)

// faceModels are the models of "lrrlab fetch faces", with the cache of their outputs.
type faceModels struct {
	*face.Detector
	*face.Landmarker
	*face.Describer
	store *cache.Store
	// fingerprint is the description of a fixed picture.
	fingerprint []float32
}

var loadedFaceModels weights.Loaded[*faceModels]

func openFaceModels() (*faceModels, error) {
	folder, err := weights.Faces.Folder()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, file := range weights.Faces.Files {
		names = append(names, file.Name)
	}
	return loadedFaceModels.Get(folder, names, func() (m *faceModels, err error) {
		var files [3][]byte
		for i, file := range weights.Faces.Files {
			path := filepath.Join(folder, file.Name)
			if files[i], err = file.ReadPath(path); errors.Is(err, fs.ErrNotExist) {
				return nil, fmt.Errorf("the models of faces are not in %s: run \"lrrlab fetch faces\" once (32 MB)", folder)
			} else if err != nil {
				return nil, fmt.Errorf("cannot load %s (%w): run \"lrrlab fetch faces\"", path, disk.Cause(err))
			}
		}
		m = &faceModels{Detector: face.ReadDetector(files[0]), Landmarker: face.ReadLandmarker(files[1]), Describer: face.ReadDescriber(files[2])}
		m.fingerprint = m.Describe(ramps(face.ChipSide * face.ChipSide))
		m.store, err = cache.Open()
		return m, err
	})
}

func prepareFaces(context.Context) error {
	_, err := openFaceModels()
	return err
}

// SamePerson is the distance below which the extractor face takes two faces for one person, as its author does.
const SamePerson = 0.6

func faceExtractor() Extractor {
	return Extractor{
		Name:    "face",
		Summary: "who a face from --objects faces is, by a pretrained network; needs lrrlab fetch faces",
		Need:    func(param.Values) Need { return Need{Width: face.ChipSide, Height: face.ChipSide, Color: true} },
		Prepare: func(ctx context.Context, _ param.Values, _ bool) error { return prepareFaces(ctx) },
		Extract: func(_ context.Context, img *Image, _ param.Values) ([]float64, error) {
			m, err := openFaceModels()
			if err != nil {
				return nil, err
			}
			chip := img.Resize(face.ChipSide, face.ChipSide).RGB().Planes
			embedding, err := m.store.Get(cache.KeyOf("face", m.fingerprint, chip), func() ([]float32, error) { return m.Describe(chip), nil })
			return widen(nil, embedding), err
		},
	}
}
