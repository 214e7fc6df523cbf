package vm

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/system/work"
)

// files are those that a state has open. gopher-lua's cannot be redirected or
// confined, and cut lines at 4096 bytes.
type files struct {
	meta          *lua.LTable
	open          map[*file]bool
	input, output lua.LValue
	temporary     []string
}

func (all *files) add(f *file) lua.LValue {
	if f.finish != nil {
		all.open[f] = true
	}
	return &lua.LUserData{Value: f, Metatable: all.meta}
}

func (all *files) close(f *file) error {
	if f.finish == nil {
		return errors.New("cannot close standard file")
	}
	delete(all.open, f)
	f.closed = true
	return errors.Join(f.flush(), f.finish())
}

func toFile(value lua.LValue) (f *file) {
	if data, ok := value.(*lua.LUserData); ok {
		f, _ = data.Value.(*file)
	}
	return f
}

// checkOpen returns an open file, or raises an error.
func checkOpen(L *lua.LState, value lua.LValue) *file {
	f := toFile(value)
	if f == nil {
		L.ArgError(1, "file expected, got "+value.Type().String())
	} else if f.closed {
		L.RaiseError("attempt to use a closed file")
	}
	return f
}

func (s *State) openIO() {
	all := &s.files
	all.open, all.meta = map[*file]bool{}, s.CreateTable(0, 2)
	self := func(L *lua.LState) *file { return checkOpen(L, L.Get(1)) }
	closeFile := func(L *lua.LState) int {
		if L.Get(1) == lua.LNil {
			L.Insert(all.output, 1)
		}
		return push(L, must(L, lua.LTrue, all.close(self(L))))
	}
	all.meta.RawSetString("__index", s.SetFuncs(s.CreateTable(0, 8), functions{
		"close":   closeFile,
		"read":    func(L *lua.LState) int { return self(L).read(L, 2) },
		"write":   func(L *lua.LState) int { return self(L).write(L, 2) },
		"seek":    func(L *lua.LState) int { return self(L).seek(L, 2) },
		"lines":   func(L *lua.LState) int { return s.lines(L, L.Get(1), false) },
		"flush":   func(L *lua.LState) int { return push(L, must(L, lua.LTrue, self(L).flush())) },
		"setvbuf": func(L *lua.LState) int { return push(L, lua.LTrue) },
	}))
	all.meta.RawSetString("__tostring", s.NewFunction(func(L *lua.LState) int {
		if f := toFile(L.Get(1)); f != nil && !f.closed {
			return push(L, lua.LString(fmt.Sprintf("file (%p)", f)))
		}
		return push(L, lua.LString("file (closed)"))
	}))

	library := s.library("io", functions{
		"popen": s.popen, "close": closeFile, "input": s.redirect(&all.input, "r"), "output": s.redirect(&all.output, "w"),
		"read":    func(L *lua.LState) int { return checkOpen(L, all.input).read(L, 1) },
		"write":   func(L *lua.LState) int { return checkOpen(L, all.output).write(L, 1) },
		"flush":   func(L *lua.LState) int { return push(L, must(L, lua.LTrue, checkOpen(L, all.output).flush())) },
		"tmpfile": func(L *lua.LState) int { return push(L, s.mustOpen(L, s.temporaryName(), "w+")) },
		"open": func(L *lua.LState) int {
			opened, err := s.open(text(L, 1), optionalText(L, 2, "r"))
			return result(L, opened, err)
		},
		"lines": func(L *lua.LState) int {
			if L.Get(1) == lua.LNil {
				return s.lines(L, all.input, false)
			}
			return s.lines(L, s.mustOpen(L, text(L, 1), "r"), true)
		},
		"type": func(L *lua.LState) int {
			f := toFile(L.CheckAny(1))
			if f != nil && f.closed {
				return push(L, lua.LString("closed file"))
			}
			return push(L, nilUnless(f != nil, lua.LString("file")))
		},
	})
	all.input, all.output = all.add(&file{reader: bufio.NewReader(stdin{s})}), all.add(&file{writer: s.options.Stdout})
	library.RawSetString("stdin", all.input)
	library.RawSetString("stdout", all.output)
	library.RawSetString("stderr", all.add(&file{writer: s.options.Stderr}))
}

// stdin is the standard input, which stops waiting when the state's context is done.
type stdin struct{ *State }

func (in stdin) Read(into []byte) (int, error) {
	own := make([]byte, len(into)) // the read may outlive this call
	n, err := work.Interruptible(in.Context(), func() (int, error) { return os.Stdin.Read(own) })
	return copy(into, own[:n]), err
}

var modes = map[string]int{
	"r": os.O_RDONLY, "w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC, "a": os.O_WRONLY | os.O_CREATE | os.O_APPEND,
	"r+": os.O_RDWR, "w+": os.O_RDWR | os.O_CREATE | os.O_TRUNC, "a+": os.O_RDWR | os.O_CREATE | os.O_APPEND,
}

func (s *State) open(name, mode string) (lua.LValue, error) {
	flag, known := modes[strings.NewReplacer("b", "", "t", "").Replace(mode)]
	if !known {
		return nil, fmt.Errorf("cannot open %s: the mode %q is not r, w, a, r+, w+ or a+", name, mode)
	}
	disk, err := s.options.Access.openFile(name, flag)
	if err != nil {
		return nil, err
	}
	f := &file{disk: disk, finish: disk.Close}
	if flag&os.O_WRONLY == 0 {
		f.reader = bufio.NewReader(disk)
	}
	if flag != os.O_RDONLY {
		f.writer = bufio.NewWriter(disk)
	}
	return s.files.add(f), nil
}

func (s *State) mustOpen(L *lua.LState, name, mode string) lua.LValue {
	opened, err := s.open(name, mode)
	return must(L, opened, err)
}

// redirect makes io.input or io.output.
func (s *State) redirect(current *lua.LValue, mode string) lua.LGFunction {
	return func(L *lua.LState) int {
		if name, ok := toText(L.Get(1)); ok {
			*current = s.mustOpen(L, name, mode)
		} else if L.Get(1) != lua.LNil {
			checkOpen(L, L.Get(1))
			*current = L.Get(1)
		}
		return push(L, *current)
	}
}

// lines returns an iterator over the lines of a file to Lua.
func (s *State) lines(L *lua.LState, source lua.LValue, closeAtEnd bool) int {
	f := checkOpen(L, source)
	return push(L, L.NewFunction(func(L *lua.LState) int {
		L.SetTop(0)
		if checkOpen(L, source).read(L, 1) > 1 {
			L.RaiseError("%s", L.Get(2).String())
		} else if closeAtEnd && L.Get(1) == lua.LNil {
			check(L, s.files.close(f))
		}
		return 1
	}))
}
