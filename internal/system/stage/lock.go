package stage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
)

const (
	lockName = ".lrrlab-lock"
	// claimName has the process, the host and a random word.
	claimName = lockName + ".%d@%s"
)

// tryFlock is replaced by tests.
var tryFlock = (*flock.Flock).TryLock

// lock keeps other runs out of the folder. Where there is no flock, as on many
// clusters, it writes a claim file and then looks for others: of two runs, at
// least the later one sees the other's.
func (s *Stage) lock() error {
	host, _ := os.Hostname()
	host = url.QueryEscape(host)
	switch locked, err := tryFlock(s.flock); {
	case errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK):
		_ = os.Remove(s.flock.Path())
		s.claim = fmt.Sprintf(claimName, os.Getpid(), host+"@"+rand.Text())
		if err := s.root.WriteFile(s.claim, nil, 0o666); err != nil {
			return s.unwritable(err)
		}
	case err != nil:
		return s.unwritable(err)
	case !locked:
		return fmt.Errorf("another run is writing to %s: wait for it, or choose another --out", s.out)
	}
	claims, _ := fs.Glob(s.root.FS(), lockName+".*") // the pattern is valid
	for _, claim := range claims {
		var pid int
		var rest string
		if _, err := fmt.Sscanf(claim, claimName, &pid, &rest); err != nil || claim == s.claim {
			continue
		}
		// Whether a process on another host has ended cannot be known.
		if itsHost, _, _ := strings.Cut(rest, "@"); itsHost != host || !hasEnded(pid) {
			return fmt.Errorf("another run is writing to %s (process %d on %s): wait for it, choose another --out, or if it was killed, delete %s",
				s.out, pid, itsHost, filepath.Join(s.out, claim))
		}
		_ = s.root.Remove(claim)
	}
	return nil
}

func hasEnded(pid int) bool {
	process, err := os.FindProcess(pid)
	return err != nil || errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}

func (s *Stage) unlock() {
	if s.claim != "" {
		_ = s.root.Remove(s.claim)
	}
	if s.flock.Locked() {
		// Removing first keeps others from locking a file that is about to go; Windows forbids that order.
		held := os.Remove(s.flock.Path()) != nil
		_ = s.flock.Unlock()
		if held {
			_ = os.Remove(s.flock.Path())
		}
	}
}
