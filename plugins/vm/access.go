package vm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Access decides which files a script may read and write.
type Access struct {
	// Out is the folder where relative names are written; it is made when
	// first needed. If it is empty, only a trusted script can write.
	Out string
	// Final is where the contents of Out will be moved, if anywhere. A full
	// path below it is taken to mean the same place below Out.
	Final string
	// Trust lets a script write anywhere and start programs.
	Trust bool
	// OnRead, if set, is called with each input file or folder. States that run in
	// parallel may call it at the same time.
	OnRead func(path string)
	// Resume, if set, is called with a path in Out before that is changed, and
	// may put there the file of an earlier run, unless it is to be discarded.
	Resume func(path string, discard bool) error
}

// ReadPath returns the path at which to read a file or folder: the script's
// own output of that name if there is one, and otherwise name itself.
func (a Access) ReadPath(name string) (string, error) {
	if local, ok := a.local(name); ok {
		written := filepath.Join(a.Out, local)
		if info, err := os.Stat(written); err == nil && info.Mode().IsRegular() {
			return written, nil
		}
	}
	if _, err := os.Stat(name); err != nil {
		return "", fileError("read", name, err)
	}
	if a.OnRead != nil {
		a.OnRead(name)
	}
	return name, nil
}

// Create creates or empties a file, and makes the folders above it.
func (a Access) Create(name string) (*os.File, error) {
	return a.openFile(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC)
}

// Link makes name a symbolic link to target, and makes the folders above it.
func (a Access) Link(target, name string) error {
	target, err := filepath.Abs(target)
	if err != nil {
		return err
	}
	return a.change("link", []string{name}, func(in folder, paths []string) error {
		if err := in.mkdirAll(filepath.Dir(paths[0]), 0o777); err != nil {
			return err
		}
		return in.symlink(target, paths[0])
	})
}

// A folder has the operations of an [os.Root], or of the whole file system.
type folder struct {
	openFile        func(name string, flag int, perm fs.FileMode) (*os.File, error)
	mkdirAll        func(name string, perm fs.FileMode) error
	remove          func(name string) error
	rename, symlink func(from, to string) error
}

func (a Access) openFile(name string, flag int) (file *os.File, err error) {
	// A script may also look for its own file before it appends to it.
	if flag&os.O_TRUNC == 0 && (flag != os.O_RDONLY || !disk.Exists(name)) {
		if err := a.keepEarlier(name); err != nil {
			return nil, err
		}
	}
	if flag == os.O_RDONLY {
		path, err := a.ReadPath(name)
		if err != nil {
			return nil, err
		}
		file, err = os.Open(path)
		return file, fileError("read", name, err)
	}
	err = a.change("write", []string{name}, func(in folder, paths []string) (err error) {
		if err = in.mkdirAll(filepath.Dir(paths[0]), 0o777); err == nil {
			file, err = in.openFile(paths[0], flag, 0o666)
		}
		return err
	})
	return file, err
}

func (a Access) remove(name string) error {
	return cmp.Or(a.keepEarlier(name), a.change("remove", []string{name}, func(in folder, paths []string) error { return in.remove(paths[0]) }))
}

func (a Access) rename(from, to string) error {
	return cmp.Or(a.keepEarlier(from), a.change("rename", []string{from, to}, func(in folder, paths []string) error {
		return in.rename(paths[0], paths[1])
	}))
}

// absolute returns the full path of a name in Out, which programs can use too.
func (a Access) absolute(name string) string {
	path, _ := filepath.Abs(filepath.Join(a.Out, name)) // fails only with no working folder, and then writing will
	return path
}

// change lets do alter the named files, if the script may. Within Out it works
// through an os.Root, so that no symbolic link leads a write to an input.
func (a Access) change(verb string, names []string, do func(in folder, paths []string) error) error {
	paths, full := make([]string, len(names)), slices.Clone(names)
	confined := true
	for i, name := range names {
		local, inside := a.local(name)
		switch {
		case inside:
			if a.Resume != nil {
				_ = a.Resume(filepath.Join(a.Out, local), true) // copies nothing, so it cannot fail
			}
			paths[i], full[i] = local, filepath.Join(a.Out, local)
		case a.Trust:
			confined = false
		case a.Out == "":
			return fmt.Errorf("cannot %s %s: there is no output folder here", verb, name)
		default:
			return fmt.Errorf("cannot %s %s: it is outside the output folder; use a plain name, or --trust", verb, name)
		}
	}
	if !confined {
		return fileError(verb, names[0], do(folder{os.OpenFile, os.MkdirAll, os.Remove, os.Rename, os.Symlink}, full))
	}
	if err := os.MkdirAll(a.Out, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(a.Out)
	if err != nil {
		return err
	}
	defer root.Close()
	return fileError(verb, names[0], do(folder{root.OpenFile, root.MkdirAll, root.Remove, root.Rename, root.Symlink}, paths))
}

// keepEarlier puts an earlier run's file of that name into Out, if there is one.
func (a Access) keepEarlier(name string) error {
	if local, inside := a.local(name); inside && a.Resume != nil {
		return fileError("keep the earlier", name, a.Resume(filepath.Join(a.Out, local), false))
	}
	return nil
}

// local returns name as a path below Out, if it is one.
func (a Access) local(name string) (string, bool) {
	if a.Out == "" {
		return "", false
	}
	if !filepath.IsAbs(name) {
		return name, filepath.IsLocal(name)
	}
	for _, out := range []string{a.Out, a.Final} {
		if full, err := filepath.Abs(out); out != "" && err == nil {
			if below, err := filepath.Rel(full, name); err == nil && filepath.IsLocal(below) {
				return below, true
			}
		}
	}
	return "", false
}

// fileError names the file as the script did, not as it is staged.
func fileError(verb, name string, err error) error {
	if err == nil {
		return nil
	}
	if inner := errors.Unwrap(err); inner != nil {
		err = inner
	}
	return fmt.Errorf("cannot %s %s: %w", verb, name, err)
}
