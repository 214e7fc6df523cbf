package stage

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gofrs/flock"
)

var list = Manifest{Name: "list", Read: func(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	return strings.Fields(string(text)), err
}}

type files map[string]string

func (f files) writeTo(t *testing.T, folder string) {
	t.Helper()
	for name, text := range f {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func expect(t *testing.T, folder string, want files) {
	t.Helper()
	got := files{}
	err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(filepath.Join(folder, name))
			got[name] = string(text)
		}
		return err
	})
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("the folder holds %v (%v), want %v", got, err, want)
	}
}

var (
	earlier = files{"list": "a maps/b", "a": "old", "maps/b": "old", "notes": "mine"}
	later   = files{"list": "a c/d", "a": "new", "c/d": "new"}
)

// staged returns a stage with the given files, over the earlier run.
func staged(t *testing.T, written files) (*Stage, string) {
	t.Helper()
	out := t.TempDir()
	earlier.writeTo(t, out)
	s, err := Open(out, list)
	if err != nil {
		t.Fatal(err)
	}
	written.writeTo(t, s.Dir)
	return s, out
}

func TestCommitReplacesOnlyWhatWasListed(t *testing.T) {
	s, out := staged(t, later)
	if err := s.Commit(); err != nil {
		t.Fatal(err)
	}
	s.Close()
	expect(t, out, files{"list": "a c/d", "a": "new", "c/d": "new", "notes": "mine"})
	if exists(filepath.Join(out, "maps")) {
		t.Error("an emptied folder stays")
	}
}

func TestAClashLeavesEverythingAsItWas(t *testing.T) {
	for _, name := range []string{"notes", "notes/below"} {
		s, out := staged(t, files{"list": "a " + name, "a": "new", name: "new"})
		if err := s.Commit(); err == nil {
			t.Errorf("%s was written over a user's file", name)
		}
		s.Close()
		expect(t, out, earlier)
	}
}

func TestAKillAtEveryStepOfACommitIsUndone(t *testing.T) {
	steps := [][3]string{
		{"list", ".", oldName}, {"maps/b", ".", oldName}, {"a", ".", oldName},
		{"a", newName, "."}, {"c/d", newName, "."},
	}
	for done := range len(steps) + 1 {
		s, out := staged(t, later)
		if err := s.root.Mkdir(oldName, 0o777); err != nil {
			t.Fatal(err)
		}
		for _, step := range steps[:done] {
			if err := s.move(step[:1], step[1], step[2]); err != nil {
				t.Fatal(err)
			}
		}
		_ = s.root.Close()
		_ = s.flock.Unlock()
		next, err := Open(out, list)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(next.Earlier, []string{"a", "maps/b", "list"}) {
			t.Errorf("after %d steps the earlier run is %v", done, next.Earlier)
		}
		next.Close()
		expect(t, out, earlier)
	}
}

func TestASecondRunIsRefused(t *testing.T) {
	s, out := staged(t, later)
	defer s.Close()
	if _, err := Open(out, list); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("got %v", err)
	}
	if err := s.Commit(); err != nil {
		t.Errorf("the refused run harmed the first: %v", err)
	}
}

func TestLockingWithoutFlock(t *testing.T) {
	withFlock := tryFlock
	defer func() { tryFlock = withFlock }()
	for _, errno := range []error{syscall.ENOSYS, syscall.ENOLCK, syscall.EOPNOTSUPP} {
		tryFlock = func(*flock.Flock) (bool, error) { return false, errno }
		s, out := staged(t, later)
		for _, second := range []func(*flock.Flock) (bool, error){tryFlock, withFlock} {
			tryFlock = second
			if _, err := Open(out, list); err == nil || !strings.Contains(err.Error(), "another run") {
				t.Errorf("with %v a second run got %v", errno, err)
			}
		}
		if err := s.Commit(); err != nil {
			t.Fatal(err)
		}
		s.Close()
		expect(t, out, files{"list": "a c/d", "a": "new", "c/d": "new", "notes": "mine"})
	}
}

func TestOnlyAClaimKnownToBeDeadIsRemoved(t *testing.T) {
	ended := exec.Command(os.Args[0], "-test.run=^$")
	host, _ := os.Hostname()
	if err := ended.Run(); err != nil {
		t.Fatal(err)
	}
	for owner, refused := range map[string]bool{host: false, "other-node": true} {
		out, claim := t.TempDir(), fmt.Sprintf(claimName, ended.Process.Pid, owner+"@x")
		files{claim: ""}.writeTo(t, out)
		s, err := Open(out, list)
		if refused != (err != nil) || refused != exists(filepath.Join(out, claim)) || refused && !strings.Contains(err.Error(), claim) {
			t.Errorf("a claim from %s gave %v", owner, err)
		}
		if err == nil {
			s.Close()
		}
	}
}

func TestAManifestCannotReachOutside(t *testing.T) {
	parent := t.TempDir()
	files{"precious": "x", "out/list": "../precious"}.writeTo(t, parent)
	s, err := Open(filepath.Join(parent, "out"), list)
	if err != nil {
		t.Fatal(err)
	}
	files{"list": ""}.writeTo(t, s.Dir)
	if err := s.Commit(); err != nil {
		t.Fatal(err)
	}
	s.Close()
	expect(t, parent, files{"precious": "x", "out/list": ""})
}

func TestAFailedRunLeavesNoFolder(t *testing.T) {
	parent := t.TempDir()
	s, err := Open(filepath.Join(parent, "a", "b"), list)
	if err != nil {
		t.Fatal(err)
	}
	later.writeTo(t, s.Dir)
	s.Close()
	if exists(filepath.Join(parent, "a")) {
		t.Error("the folder stays")
	}
}

// The commit fails after some files have been moved, as when one is open on Windows.
func TestARunThatCannotBeCommittedIsKept(t *testing.T) {
	written := files{"list": "a notes/below", "a": "new", "notes/below": "new"}
	s, out := staged(t, written)
	if s.Commit() == nil {
		t.Fatal("a user's file was replaced")
	}
	kept, err := s.Keep()
	if err != nil {
		t.Fatal(err)
	}
	s.Close()
	expect(t, kept, written)
	if err := os.RemoveAll(kept); err != nil {
		t.Fatal(err)
	}
	expect(t, out, earlier)
}
