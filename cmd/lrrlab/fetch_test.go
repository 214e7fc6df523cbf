package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/lrrlab/lrrlab/core"
)

var (
	weights     = bytes.Repeat([]byte("weights "), 100_000)
	weightsFile = []download{{"model", int64(len(weights)), fmt.Sprintf("%x", sha256.Sum256(weights))}}
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func TestFetchDownloadsOnceAndRepairs(t *testing.T) {
	var requests atomic.Int64
	source, folder := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		_, _ = w.Write(weights)
	}), filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "model")
	for round := range int64(2) {
		var group sync.WaitGroup
		for range 3 {
			group.Go(func() {
				if err := fetch(t.Context(), source, folder, weightsFile); err != nil {
					t.Error(err)
				}
			})
		}
		group.Wait()
		if got, _ := os.ReadFile(path); !bytes.Equal(got, weights) || requests.Load() != round+1 {
			t.Fatalf("%d bytes after %d requests", len(got), requests.Load())
		}
		if err := os.Truncate(path, 10); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFailedFetchLeavesNothing(t *testing.T) {
	half := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(len(weights)))
		_, _ = w.Write(weights[:len(weights)/2])
	}
	for want, handle := range map[string]http.HandlerFunc{
		"404 Not Found":  http.NotFound,
		"unexpected EOF": half,
		"another file":   func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in")) },
		"SHA-256": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; _, err = w.Write(weights) {
				continue
			}
		},
		"canceled": func(w http.ResponseWriter, r *http.Request) { half(w, r); <-r.Context().Done() },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		ctx = core.WithProgress(ctx, func(p core.Progress) {
			if want == "canceled" && p.Fraction > 0 {
				cancel()
			}
		})
		folder := t.TempDir()
		err := fetch(ctx, serve(t, handle), folder, weightsFile)
		cancel()
		if left, _ := filepath.Glob(filepath.Join(folder, "model*")); err == nil || !strings.Contains(err.Error(), want) || left != nil {
			t.Errorf("got %v and the files %v, want %q and none", err, left, want)
		}
	}
}

func TestFetchAsksTheMirror(t *testing.T) {
	var asked atomic.Pointer[string]
	t.Setenv("LRRLAB_CACHE", t.TempDir())
	t.Setenv("HF_ENDPOINT", serve(t, func(w http.ResponseWriter, r *http.Request) {
		asked.Store(&r.URL.Path)
		http.NotFound(w, r)
	}))
	command := rootCommand()
	command.SetArgs([]string{"fetch", "dino"})
	if err := command.ExecuteContext(t.Context()); err == nil || errors.Is(err, context.Canceled) || *asked.Load() != dinoPath+"model.safetensors" {
		t.Errorf("got %v", err)
	}
}
