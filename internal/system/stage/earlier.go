package stage

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Resume is called before a script opens or changes a file below Dir. The first
// time, unless the contents are about to be discarded, it copies the earlier
// run's file of that name there. So a script that appends keeps its earlier lines.
func (s *Stage) Resume(staged string, discard bool) error {
	name, err := filepath.Rel(s.Dir, staged)
	if name = filepath.ToSlash(name); err != nil || !s.isEarlier[name] {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	info, err := s.root.Lstat(name)
	if discard || s.resumed[name] || err != nil || !info.Mode().IsRegular() {
		s.resumed[name] = true
		return nil
	}
	if err := s.copy(name, path.Join(newName, name), info.Mode().Perm()); err != nil {
		_ = s.root.Remove(path.Join(newName, name)) // so that no script appends to a part of it
		return err
	}
	s.resumed[name] = true
	return nil
}

func (s *Stage) copy(from, to string, perm fs.FileMode) error {
	if err := s.root.MkdirAll(path.Dir(to), 0o777); err != nil {
		return err
	}
	source, err := s.root.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := s.root.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) { // this run has written it by another way
		return nil
	} else if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}

// Leftovers lists the files that a commit would leave among the new ones: those
// in the sub-folders that this run writes to, which the earlier run did not
// write. Hidden files are left out.
func (s *Stage) Leftovers() (names []string) {
	written, _ := fs.ReadDir(s.root.FS(), newName) // Commit reports a folder that cannot be read
	for _, folder := range written {
		if !folder.IsDir() {
			continue
		}
		present, _ := s.filesIn(folder.Name())
		for _, name := range present {
			if name = path.Join(folder.Name(), name); !s.isEarlier[name] && !strings.Contains(name, "/.") {
				names = append(names, name)
			}
		}
	}
	return names
}
