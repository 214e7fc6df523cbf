package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/system/weights"
)

var (
	published = bytes.Repeat([]byte("weights "), 100_000)
	// packed is what bzip2 makes of published.
	packed, _ = hex.DecodeString("425a6839314159265359ebfac077061a7f9180400002e00c8020007043020295466a7a9809282d049417c09282c049416024a0b412505a09282d049417e2ee48a70a121d7f580ee0")
	onHub     = weights.Network{
		Name: "net", Repository: "lab/net", Revision: "abc",
		Files: []weights.File{{Name: "model", Size: int64(len(published)), SHA256: fmt.Sprintf("%x", sha256.Sum256(published))}},
	}
)

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL + "/"
}

// useHub makes handle the hub, gives the test empty caches, and returns where the file belongs.
func useHub(t *testing.T, handle http.HandlerFunc) (path string) {
	folder := t.TempDir()
	for name, value := range map[string]string{
		"LRRLAB_CACHE": folder, "HF_ENDPOINT": serve(t, handle), "HF_HOME": t.TempDir(), "HF_HUB_CACHE": "", "HF_HUB_OFFLINE": "", "HF_TOKEN": "",
	} {
		t.Setenv(name, value)
	}
	usualPatience, usualPause := patience, firstPause
	firstPause = time.Millisecond
	t.Cleanup(func() { patience, firstPause = usualPatience, usualPause })
	return filepath.Join(folder, "net", "model")
}

func sendAll(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(published))
}

func sendHalf(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Length", strconv.Itoa(len(published)))
	_, _ = w.Write(published[:len(published)/2])
	w.(http.Flusher).Flush()
}

func mustFetch(t *testing.T, network weights.Network, from string) {
	t.Helper()
	folder, err := fetch(t.Context(), network, from)
	if got, _ := os.ReadFile(filepath.Join(folder, "model")); err != nil || !bytes.Equal(got, published) {
		t.Errorf("got %d bytes and %v", len(got), err)
	}
}

func mustRefuse(t *testing.T, network weights.Network, from, want string) {
	t.Helper()
	if _, err := fetch(t.Context(), network, from); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestFetchDownloadsOnceAndRepairs(t *testing.T) {
	var requests atomic.Int64
	path := useHub(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path == "/lab/net/resolve/abc/model" {
			sendAll(w, r)
		}
	})
	mustFetch(t, onHub, "")
	mustFetch(t, onHub, "")
	if err := os.Truncate(path, 10); err != nil {
		t.Fatal(err)
	}
	mustFetch(t, onHub, "")
	if left, _ := filepath.Glob(path + "?*"); requests.Load() != 2 || left != nil {
		t.Errorf("%d requests left the files %v", requests.Load(), left)
	}
}

func TestFetchRetriesAndResumes(t *testing.T) {
	var mu sync.Mutex
	var asked []string
	useHub(t, func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		asked = append(asked, r.Header.Get("Range"))
		turn := len(asked)
		mu.Unlock()
		switch turn {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 2:
			sendHalf(w, r)
			<-r.Context().Done()
		default:
			sendAll(w, r)
		}
	})
	patience = time.Second
	mustFetch(t, onHub, "")
	if want := []string{"bytes=0-", "bytes=0-", "bytes=400000-"}; !slices.Equal(asked, want) {
		t.Errorf("asked for %q, want %q", asked, want)
	}
}

func TestHangingFetchBlocksNoOtherAndResumesLater(t *testing.T) {
	var last atomic.Pointer[string]
	path := useHub(t, func(w http.ResponseWriter, r *http.Request) {
		if last.Swap(new(r.Header.Get("Range"))) != nil {
			sendAll(w, r)
			return
		}
		sendHalf(w, r)
		<-r.Context().Done()
	})
	ctx, cancel := context.WithCancel(t.Context())
	meanwhile := sync.OnceFunc(func() { mustFetch(t, onHub, ""); cancel() })
	ctx = core.WithProgress(ctx, func(p core.Progress) {
		if p.Fraction > 0.2 {
			meanwhile()
		}
	})
	if _, err := fetch(ctx, onHub, ""); err == nil || !strings.Contains(err.Error(), "canceled") || os.Remove(path) != nil {
		t.Fatalf("got %v", err)
	}
	if mustFetch(t, onHub, ""); *last.Load() == "bytes=0-" {
		t.Error("the download started again")
	}
	if os.Remove(path) != nil || os.WriteFile(path+".partial", []byte("<html>"), 0o666) != nil {
		t.Fatal("cannot spoil the download")
	}
	mustFetch(t, onHub, "")
}

func TestFailedFetchInstallsNothing(t *testing.T) {
	for want, handle := range map[string]http.HandlerFunc{
		"404 Not Found":      http.NotFound,
		"502 Bad Gateway":    func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) },
		"unexpected EOF":     sendHalf,
		"sent nothing":       func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"too many redirects": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) },
		"another file":       func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("<html>Sign in")) },
		"SHA-256": func(w http.ResponseWriter, _ *http.Request) {
			for err := error(nil); err == nil; _, err = w.Write(published) {
				continue
			}
		},
	} {
		t.Run(want, func(t *testing.T) {
			path := useHub(t, handle)
			if want == "sent nothing" {
				patience = 10 * time.Millisecond
			}
			mustRefuse(t, onHub, "", want)
			if _, err := os.Stat(path); err == nil {
				t.Error("the file was installed")
			}
		})
	}
}

func TestTokenGoesToTheHubAlone(t *testing.T) {
	elsewhere := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "":
			t.Error("another server got the token")
		case r.URL.Path == "/model.bz2":
			_, _ = w.Write(packed)
		default:
			sendAll(w, r)
		}
	})
	useHub(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer made-up":
			w.WriteHeader(http.StatusUnauthorized)
		case r.URL.Path != "/moved":
			http.Redirect(w, r, "/moved", http.StatusFound)
		default:
			http.Redirect(w, r, elsewhere, http.StatusFound)
		}
	})
	mustRefuse(t, onHub, "", "401")
	t.Setenv("HF_TOKEN", "made-up\n")
	mustFetch(t, onHub, "")
	mustFetch(t, weights.Network{Name: "packed", URL: elsewhere, Files: onHub.Files}, "")
}

func TestFetchWithoutTheNetwork(t *testing.T) {
	path := useHub(t, func(http.ResponseWriter, *http.Request) { t.Error("the hub was asked") })
	put := func(path string, contents []byte) {
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, contents, 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	t.Setenv("HF_HUB_OFFLINE", "true")
	snapshots := filepath.Join(os.Getenv("HF_HOME"), "hub", "models--lab--net", "snapshots")
	put(filepath.Join(snapshots, "aaa", "model"), []byte("older"))
	mustRefuse(t, onHub, "", "HF_HUB_OFFLINE is set")
	put(filepath.Join(snapshots, "bbb", "model"), published)
	mustFetch(t, onHub, "")

	from := t.TempDir()
	put(path, nil)
	mustRefuse(t, onHub, from, filepath.Join(from, "model"))
	put(filepath.Join(from, "model.bz2"), packed)
	mustFetch(t, onHub, from)
	put(path, nil)
	put(filepath.Join(from, "model"), published[1:])
	mustRefuse(t, onHub, from, "another file")
}
