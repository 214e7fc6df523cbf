package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/features"
	"github.com/lrrlab/lrrlab/param"
)

// A download is a file whose contents are known beforehand.
type download struct {
	name   string
	size   int64
	sha256 string
}

// dinoPath is a fixed revision of DINOv2-small on the Hugging Face Hub.
const dinoPath = "/facebook/dinov2-small/resolve/ed25f3a31f01632728cabb09d1542f84ab7b0056/"

var dinoFiles = []download{
	{"model.safetensors", 88249960, "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
	{"config.json", 547, "1809f83e3bdb1609a501a610ad4a742f4fd8ae44d72ca4aa0df52d1f2ac8628d"},
}

func fetchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fetch dino",
		Short: "Download the weights that --features dino needs (88 MB)",
		Long: "Download DINOv2-small (88 MB, Apache License 2.0) from huggingface.co, or from the mirror in HF_ENDPOINT,\n" +
			"into the user's cache, or into LRRLAB_CACHE. No other command goes online.",
		Args:      argumentCount(1, 1),
		ValidArgs: []string{"dino"},
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] != "dino" {
				return param.Unknown("network", args[0], cmd.ValidArgs)
			}
			folder, err := features.DinoFolder()
			if err != nil {
				return err
			}
			console := newConsole()
			source := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/") + dinoPath
			err = fetch(core.WithProgress(cmd.Context(), console.show), source, folder, dinoFiles)
			console.clear()
			if err == nil {
				_, err = fmt.Println("the weights are in", folder)
			}
			return err
		},
	}
}

// fetch downloads the files that the folder lacks, or holds with other contents.
func fetch(ctx context.Context, source, folder string, files []download) error {
	for _, file := range files {
		path := filepath.Join(folder, file.name)
		if file.isAt(path) {
			continue
		}
		if err := file.save(ctx, source+file.name, path); err != nil {
			return fmt.Errorf("cannot fetch %s: %w", file.name, cmp.Or(ctx.Err(), err))
		}
	}
	return nil
}

func (d download) isAt(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return d.copy(context.Background(), io.Discard, file) == nil
}

// save gives the file its name only when it is whole. The lock makes one of
// several processes download it, and lets all use one partial file, so that a
// killed process leaves no file that the next does not replace.
func (d download) save(ctx context.Context, url, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(filepath.Dir(path), ".lock"))
	// Some network file systems have no locks. Loading checks the hash again.
	_, _ = lock.TryLockContext(ctx, 100*time.Millisecond)
	defer lock.Close()
	if d.isAt(path) {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers %s", request.URL.Redacted(), response.Status)
	}
	partial, err := os.Create(path + ".partial")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := cmp.Or(d.copy(ctx, partial, response.Body), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// copy reports its progress, and fails unless src holds the expected contents.
func (d download) copy(ctx context.Context, dst io.Writer, src io.Reader) error {
	const step = 256 << 10
	hash := sha256.New()
	for done := int64(0); done <= d.size; done += step {
		core.ReportProgress(ctx, "downloading "+d.name, float64(done)/float64(d.size))
		if _, err := io.CopyN(io.MultiWriter(dst, hash), src, step); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)); got != d.sha256 {
		return fmt.Errorf("the server sent another file: its SHA-256 is %s, not %s", got, d.sha256)
	}
	return nil
}
