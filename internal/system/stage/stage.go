// Package stage puts the files of a run into their folder all together or not
// at all. They are written to a hidden folder and moved in at the end, with a
// manifest last. The files of an earlier run are first moved aside, so that the
// two never mix, and are moved back if the run fails or was killed.
package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

const (
	newName = ".lrrlab-new"
	oldName = ".lrrlab-old"
)

// Manifest describes the file that lists what a run wrote.
type Manifest struct {
	Name string
	// Read returns the files listed, with forward slashes.
	Read func(path string) ([]string, error)
}

// Stage is a locked output folder with a run in progress.
type Stage struct {
	// Dir is where the run writes.
	Dir string
	// Earlier are the files of the run that was there before.
	Earlier []string

	out      string
	root     *os.Root
	manifest Manifest
	flock    *flock.Flock
	// claim is the file that locks the folder where there is no flock.
	claim string
	// locked tells that the hidden folders are this run's.
	locked    bool
	isEarlier map[string]bool
	// mu guards resumed, the earlier files that Resume has dealt with.
	mu      sync.Mutex
	resumed map[string]bool
	// made are the folders that did not exist, innermost first.
	made []string
}

// Open locks the folder out, making it if need be, and undoes whatever a killed
// run left in it. The caller must Close the stage.
func Open(out string, manifest Manifest) (*Stage, error) {
	s := &Stage{
		Dir: filepath.Join(out, newName), out: out, manifest: manifest,
		flock:     flock.New(filepath.Join(out, lockName), flock.SetPermissions(0o666)),
		isEarlier: map[string]bool{}, resumed: map[string]bool{},
	}
	for folder := filepath.Clean(out); !exists(folder) && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		s.made = append(s.made, folder)
	}
	if err := s.open(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Stage) open() (err error) {
	if err := os.MkdirAll(s.out, 0o777); err != nil {
		return s.unwritable(err)
	}
	if s.root, err = os.OpenRoot(s.out); err != nil {
		return s.unwritable(err)
	}
	if err := s.lock(); err != nil {
		return err
	}
	s.locked = true
	if err := s.tidy(); err != nil {
		return s.unwritable(err)
	}
	if s.Earlier, err = s.listed("."); err != nil {
		return fmt.Errorf("%w: move it, or choose another --out", err)
	}
	for _, name := range s.Earlier {
		s.isEarlier[name] = true
	}
	return s.unwritable(s.root.Mkdir(newName, 0o777))
}

func (s *Stage) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write to %s: %w: fix that, or choose another --out", s.out, disk.Cause(err))
}

// listed returns the files of the run in a sub-folder, its manifest last.
func (s *Stage) listed(folder string) ([]string, error) {
	names, err := s.manifest.Read(filepath.Join(s.out, folder, s.manifest.Name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append(slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) }), s.manifest.Name), err
}

// Files lists what the run has written, with forward slashes.
func (s *Stage) Files() ([]string, error) { return s.filesIn(newName) }

func (s *Stage) filesIn(folder string) (names []string, err error) {
	err = fs.WalkDir(s.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && name != folder {
			names = append(names, name[len(folder)+1:])
		}
		return err
	})
	return names, err
}

// CheckFree refuses names that files other than the earlier run's have taken.
func (s *Stage) CheckFree(names ...string) error {
	for _, name := range names {
		if info, err := s.root.Lstat(name); err == nil && (!s.isEarlier[name] || info.IsDir()) {
			return fmt.Errorf("%s is in the way and no earlier run wrote it: choose another --out", filepath.Join(s.out, name))
		}
	}
	return nil
}

// Commit replaces the earlier run's files with the new ones, whose manifest
// has been written.
func (s *Stage) Commit() error {
	names, err := s.listed(newName)
	if err != nil {
		return err
	}
	if err := s.CheckFree(names...); err != nil {
		return err
	}
	if err := s.root.Mkdir(oldName, 0o777); err != nil {
		return s.unwritable(err)
	}
	leaving := slices.Clone(s.Earlier)
	slices.Reverse(leaving)
	if err := s.move(leaving, ".", oldName); err != nil {
		return fmt.Errorf("cannot replace the earlier results in %s, which may be open in another program: %w", s.out, err)
	}
	return s.unwritable(s.move(names, newName, "."))
}

// Keep saves a finished run that cannot be committed, in a new sub-folder whose path it returns.
func (s *Stage) Keep() (string, error) {
	if err := s.rollBack(); err != nil {
		return "", err
	}
	for n := 1; ; n++ {
		if name := fmt.Sprint("kept-", n); !exists(filepath.Join(s.out, name)) {
			return filepath.Join(s.out, name), s.root.Rename(newName, name)
		}
	}
}

// move moves those of the files that exist, and removes the folders that it empties.
func (s *Stage) move(names []string, from, to string) error {
	for _, name := range names {
		source, target := path.Join(from, name), path.Join(to, name)
		if info, err := s.root.Lstat(source); err != nil || info.IsDir() {
			continue
		}
		if err := s.root.MkdirAll(path.Dir(target), 0o777); err != nil {
			return err
		}
		if err := s.root.Rename(source, target); err != nil {
			return err
		}
		for folder := path.Dir(name); folder != "." && s.removeEmpty(path.Join(from, folder)); {
			folder = path.Dir(folder)
		}
	}
	return nil
}

func (s *Stage) removeEmpty(folder string) bool {
	info, err := s.root.Lstat(folder)
	return err == nil && info.IsDir() && s.root.Remove(folder) == nil
}

// tidy removes the hidden folders.
func (s *Stage) tidy() error {
	if err := s.rollBack(); err != nil {
		return err
	}
	return s.root.RemoveAll(newName)
}

// rollBack undoes a commit that has begun and has not moved its manifest in, and removes
// the hidden folder of earlier files. Each step can be interrupted and repeated.
func (s *Stage) rollBack() error {
	if exists(filepath.Join(s.out, oldName)) && exists(filepath.Join(s.Dir, s.manifest.Name)) {
		if err := s.undo(); err != nil {
			return err
		}
	}
	return s.root.RemoveAll(oldName)
}

func (s *Stage) undo() error {
	arrived, err := s.listed(newName)
	if err != nil {
		return err
	}
	arrived = slices.DeleteFunc(arrived, func(name string) bool { return exists(filepath.Join(s.Dir, name)) })
	if err := s.move(arrived, ".", newName); err != nil {
		return err
	}
	earlier, err := s.filesIn(oldName)
	if err != nil {
		return err
	}
	earlier = slices.DeleteFunc(earlier, func(name string) bool { return name == s.manifest.Name })
	return s.move(append(earlier, s.manifest.Name), oldName, ".")
}

// Close drops whatever was not committed and unlocks the folder. What it cannot
// tidy, the next Open will.
func (s *Stage) Close() {
	if s.locked {
		_ = s.tidy()
	}
	if s.root != nil {
		s.unlock()
		_ = s.root.Close()
	}
	for _, folder := range s.made {
		_ = os.Remove(folder)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
