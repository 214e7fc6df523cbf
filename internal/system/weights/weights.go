// Package weights lists the pretrained networks that lrrlab can fetch, and loads
// a network once for all who use it.
package weights

import (
	"compress/bzip2"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/lrrlab/lrrlab/internal/system/cache"
)

// Network is a set of published files.
type Network struct {
	Name  string
	Files []File
	// The files lie in a repository of the Hugging Face Hub, or else at URL, each packed by bzip2.
	Repository, Revision, URL string
}

// File is a file whose contents are known beforehand.
type File struct {
	Name   string
	Size   int64
	SHA256 string
}

// The networks of "lrrlab fetch".
var (
	Dino = Network{
		Name: "dino", Repository: "facebook/dinov2-small", Revision: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
		Files: []File{
			{"model.safetensors", 88249960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
			{"config.json", 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"},
		},
	}
	// Faces has the detector, the landmarks and the describer, in that order.
	Faces = Network{
		Name: "faces", URL: "https://github.com/davisking/dlib-models/raw/master/",
		Files: []File{
			{"mmod_human_face_detector.dat", 729940, "4cb19393e2fbaf2b1609a9319ad5386618c886a6234ec1b971f3e87c85d87fe6"},
			{"shape_predictor_5_face_landmarks.dat", 9150489, "c4b1e9804792707d3a405c2c16a80a20269e6675021f64a41d30fffafbc41888"},
			{"dlib_face_recognition_resnet_model_v1.dat", 22466066, "55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30"},
		},
	}
)

// Folder returns where the network is kept once it is fetched.
func (n Network) Folder() (string, error) {
	folder, err := cache.Folder()
	return filepath.Join(folder, n.Name), err
}

// Read returns what r holds, unpacked by bzip2 if packed, or an error if that is not the file.
func (f File) Read(r io.Reader, packed bool) ([]byte, error) {
	if packed {
		r = bzip2.NewReader(r)
	}
	contents, err := io.ReadAll(io.LimitReader(r, f.Size+1))
	if got := fmt.Sprintf("%x", sha256.Sum256(contents)); err == nil && got != f.SHA256 {
		err = fmt.Errorf("it is another file: its SHA-256 is %s, not %s", got, f.SHA256)
	}
	return contents, err
}

// ReadPath is Read for the file at a path, which is packed if it ends in .bz2.
func (f File) ReadPath(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return f.Read(file, filepath.Ext(path) == ".bz2")
}

// Loaded holds the networks of one type that have been loaded, by folder.
type Loaded[T any] struct {
	mu       sync.Mutex
	networks map[string]versioned[T]
}

type versioned[T any] struct {
	network T
	version string
}

// Get calls load once for a folder, and again if the named files in it change.
func (l *Loaded[T]) Get(folder string, names []string, load func() (T, error)) (T, error) {
	version := folder
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			version += fmt.Sprintln(name, info.Size(), info.ModTime())
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if known := l.networks[folder]; known.version == version {
		return known.network, nil
	}
	network, err := load()
	if err == nil {
		if l.networks == nil {
			l.networks = map[string]versioned[T]{}
		}
		l.networks[folder] = versioned[T]{network, version}
	}
	return network, err
}
