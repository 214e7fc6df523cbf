package vm

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// openLoaders replaces all that would reach gopher-lua's compiler.
func (s *State) openLoaders() {
	s.library("_G", functions{
		"load": load, "loadstring": load,
		"loadfile": func(L *lua.LState) int {
			fn, err := s.compileFile(L, text(L, 1))
			return result(L, fn, err)
		},
		"dofile": func(L *lua.LState) int {
			fn, err := s.compileFile(L, text(L, 1))
			L.SetTop(0)
			L.Push(must(L, fn, err))
			L.Call(0, lua.MultRet)
			return L.GetTop()
		},
	})
	packages := s.library("package", nil)
	packages.RawSetString("path", lua.LString(""))
	loaders := packages.RawGetString("loaders").(*lua.LTable)
	loaders.RawSetInt(1, s.NewFunction(func(L *lua.LState) int {
		return push(L, L.GetField(packages.RawGetString("preload"), text(L, 1)))
	}))
	loaders.RawSetInt(2, s.NewFunction(func(L *lua.LState) int {
		stem := strings.ReplaceAll(text(L, 1), ".", "/")
		if fn, err := s.findModule(L, stem, packages.RawGetString("path").String()); !errors.Is(err, fs.ErrNotExist) {
			return push(L, must(L, fn, err))
		} else if loaders.Len() == 2 { // the script has added no loader to try next
			L.RaiseError("module '%s' not found: put %s.lua beside the script, or set package.path", text(L, 1), stem)
		}
		return 0
	}))
}

// findModule looks in the state's module folders, and then along a package.path.
func (s *State) findModule(L *lua.LState, stem, path string) (*lua.LFunction, error) {
	for _, folder := range s.options.Modules {
		for _, name := range []string{stem + ".lua", stem + "/init.lua"} {
			if source, err := fs.ReadFile(folder, name); err == nil {
				return compileFunction(L, name, source)
			} else if errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
		}
	}
	for template := range strings.SplitSeq(path, ";") {
		if fn, err := s.compileFile(L, strings.ReplaceAll(template, "?", stem)); !errors.Is(err, fs.ErrNotExist) {
			return fn, err
		}
	}
	return nil, fs.ErrNotExist
}

func compileFunction(L *lua.LState, name string, source []byte) (*lua.LFunction, error) {
	chunk, err := Compile(name, source)
	if err != nil {
		return nil, err
	}
	return L.NewFunctionFromProto(chunk.proto), nil
}

func (s *State) compileFile(L *lua.LState, name string) (*lua.LFunction, error) {
	path, err := s.options.Access.ReadPath(name)
	if err != nil {
		return nil, err
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError("read", name, err)
	}
	return compileFunction(L, name, source)
}

// load takes a string, or a function that gives the source in pieces.
func load(L *lua.LState) int {
	source, isText := toText(L.Get(1))
	name := optionalText(L, 2, source)
	if !isText {
		var pieces []string
		for piece := callOne(L, L.CheckFunction(1)); piece != lua.LNil && piece != lua.LString(""); piece = callOne(L, L.Get(1)) {
			if !lua.LVCanConvToString(piece) {
				return push(L, lua.LNil, lua.LString("reader function must return a string"))
			}
			pieces = append(pieces, piece.String())
		}
		source, name = strings.Join(pieces, ""), optionalText(L, 2, "=(load)")
	}
	const shown = 43
	if strings.HasPrefix(name, "=") || strings.HasPrefix(name, "@") {
		name = name[1:]
	} else if line, _, more := strings.Cut(name, "\n"); more || len(line) > shown {
		name = fmt.Sprintf(`[string "%.*s..."]`, shown, line)
	} else {
		name = `[string "` + name + `"]`
	}
	fn, err := compileFunction(L, name, []byte(source))
	return result(L, fn, err)
}
