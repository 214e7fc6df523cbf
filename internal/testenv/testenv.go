// Package testenv skips the tests whose data, programs or time are not at hand.
package testenv

import (
	"bytes"
	"embed"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Data returns the path of a research data set below LRRLAB_DATA, which holds
// what may not be redistributed. Without that variable the test is skipped.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("LRRLAB_DATA")
	if root == "" {
		t.Skip("LRRLAB_DATA is not set")
	}
	path := filepath.Join(root, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Program returns the path of a peer program. If it is missing the test is
// skipped, except in a full run, which installs every peer.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && IsFull() {
		t.Fatal(err)
	}
	if err != nil {
		t.Skip(err)
	}
	return path
}

// IsFull tells whether LRRLAB_FULL asks for the slow tests.
func IsFull() bool { return os.Getenv("LRRLAB_FULL") != "" }

// Full skips a slow test unless LRRLAB_FULL is set.
func Full(t testing.TB) {
	t.Helper()
	if !IsFull() {
		t.Skip("LRRLAB_FULL is not set")
	}
}

// Dino returns the folder of DINOv2's real weights, which LRRLAB_DINO names,
// and gives the test a cache of its own. Without that variable it is skipped.
func Dino(t testing.TB) string {
	t.Helper()
	folder := os.Getenv("LRRLAB_DINO")
	if folder == "" {
		t.Skip("LRRLAB_DINO is not set")
	}
	t.Setenv("LRRLAB_CACHE", t.TempDir())
	return folder
}

// Faces gives the test a cache of its own, which holds the models of faces from
// the folder LRRLAB_FACES. Without that variable it is skipped.
func Faces(t testing.TB) {
	t.Helper()
	models, cache := os.Getenv("LRRLAB_FACES"), t.TempDir()
	if models == "" {
		t.Skip("LRRLAB_FACES is not set")
	}
	if err := os.Symlink(models, filepath.Join(cache, "faces")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LRRLAB_CACHE", cache)
}

//go:embed testdata/dino
var tinyDino embed.FS

// TinyDino is Dino for a tiny checkpoint of random weights, which is always at
// hand: 3 layers, 24 features, and patches of 7 pixels.
func TinyDino(t testing.TB) string {
	t.Helper()
	folder := t.TempDir()
	files, _ := fs.Sub(tinyDino, "testdata/dino")
	if err := os.CopyFS(folder, files); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LRRLAB_CACHE", t.TempDir())
	return folder
}

// FFmpeg runs ffmpeg on some input, to make a video. Without it the test is skipped.
func FFmpeg(t testing.TB, input []byte, args ...string) {
	t.Helper()
	cmd := exec.Command(Program(t, "ffmpeg"), append([]string{"-loglevel", "error"}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	if complaint, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("ffmpeg: %v: %s", err, complaint)
	}
}
