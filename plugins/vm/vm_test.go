package vm

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unsafe"

	lua "github.com/yuin/gopher-lua"
	"golang.org/x/text/encoding/unicode"
)

var errProbe = errors.New("probe")

// run runs source as script.lua, with Go functions that fail and that crash.
func run(ctx context.Context, options Options, source string) (string, error) {
	var printed strings.Builder
	options.Stdout = &printed
	chunk, err := Compile("script.lua", []byte(source))
	if err != nil {
		return "", err
	}
	s := New(ctx, options)
	s.Register("fail", func(L *lua.LState) int { Raise(L, errProbe); return 0 })
	s.Register("crash", func(*lua.LState) int { panic("index out of range") })
	_, err = s.Run(chunk)
	return printed.String(), errors.Join(err, s.Close())
}

func mustRun(t testing.TB, options Options, source string) string {
	t.Helper()
	if options.Access.Out == "" {
		options.Access.Out = t.TempDir()
	}
	printed, err := run(t.Context(), options, source)
	if err != nil {
		t.Fatal(err)
	}
	return printed
}

func TestEveryLoaderCompilesAndDecodes(t *testing.T) {
	const swap = "#!/usr/bin/env lua\r\nlocal a, b = 'é', [[\r\nx]]\r\na, b = b, a\r\nreturn a .. b"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(swap)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(swap)
	for _, source := range []string{swap, "\xef\xbb\xbf" + swap, little, big} {
		t.Chdir(t.TempDir())
		if err := os.WriteFile("swap.lua", []byte(source), 0o666); err != nil {
			t.Fatal(err)
		}
		modules := fstest.MapFS{"lib/swap/init.lua": {Data: []byte(source)}}
		got := mustRun(t, Options{Modules: []fs.FS{modules}}, `
local source = io.open("swap.lua"):read("*a")
print(require("lib.swap"), dofile("swap.lua"), loadfile("swap.lua")(), loadstring(source)(), load(source:gmatch("."))())
print((pcall(require, "swap")))
package.path = "./?.lua"
print(require("swap"))`)
		if want := "xé\txé\txé\txé\txé\nfalse\nxé\n"; got != want {
			t.Errorf("%q printed %q", source, got)
		}
	}
}

func TestErrorsGiveFileLineAndCause(t *testing.T) {
	for source, want := range map[string]string{
		"\nx = = 1":        "script.lua:2: syntax error near '='",
		"if x then\ny = 1": "script.lua:2: the source ends too soon",
		"\nx = 'open\n\n":  "script.lua:2: unterminated string",
		"if a != b then":   "write ~=",
		"x = “a”":          "curly quote",
		"goto done":        "script.lua:1: Lua 5.1 has no goto",
		"\n\nerror({})":    "script.lua:3: the error is a table value",
		"\nfail()":         "script.lua:2: probe",
		"os.exit(3)":       "script.lua:1: the script called os.exit(3)",
		"('x'):rep(1e12)":  "longer than 1 GiB",
		"unpack({},1,1e9)": "too many results",
		"error(setmetatable({}, { __tostring = function() return 'mine' end }))":            "script.lua:1: mine",
		"local function f() return 1 + f() end\nf()":                                        "script.lua:1: stack overflow",
		"local function f() assert(pcall(f)) end\nf()":                                      "stack overflow",
		"local t = setmetatable({}, { __index = function(t, k) return t[k] end }); _ = t.x": "stack overflow",
	} {
		_, err := run(t.Context(), Options{}, source)
		if _, ok := errors.AsType[*Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %.200v, want %q", source, err, want)
		}
	}
}

func TestTraceback(t *testing.T) {
	got := mustRun(t, Options{}, "local function inner() print(debug.traceback('here')) end\n\ninner()")
	if want := "here\nstack traceback:\n\tscript.lua:1: in function 'inner'\n\tscript.lua:3: in main chunk\n"; got != want {
		t.Errorf("the traceback is\n%s", got)
	}
}

func TestGoErrorsKeepTheirIdentity(t *testing.T) {
	for source, want := range map[string]bool{
		"fail()": true,
		"local _, message = pcall(fail); error('while loading: ' .. message)": true,
		"coroutine.wrap(fail)()":               true,
		"pcall(fail); error('something else')": false,
	} {
		if _, err := run(t.Context(), Options{}, source); errors.Is(err, errProbe) != want {
			t.Errorf("%q gave %v", source, err)
		}
	}
}

// catchers are the ways in which a script can catch an error of f.
var catchers = []string{
	"pcall(f)", "pcall(pcall, f)", "xpcall(f, print)", "xpcall(error, f)",
	"coroutine.resume(coroutine.create(f))", "pcall(coroutine.wrap(f))",
}

func TestScriptsCannotCatchPanicsInterruptsOrExit(t *testing.T) {
	for _, catch := range catchers {
		script := func(body string) string { return "local function f() " + body + " end; " + catch + "; print('caught')" }
		printed, err := run(t.Context(), Options{}, script("crash()"))
		if _, ok := errors.AsType[*Bug](err); !ok || printed != "" {
			t.Errorf("a panic under %s gave %v and printed %q", catch, err, printed)
		}
		if printed, err = run(t.Context(), Options{}, script("os.exit(0)")); err != nil || printed != "" {
			t.Errorf("os.exit under %s gave %v and printed %q", catch, err, printed)
		}
		for _, endless := range []string{"while true do end", "('a'):rep(99):find(('a*'):rep(99) .. 'b')"} {
			ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
			if printed, err = run(ctx, Options{}, script(endless)); !errors.Is(err, context.DeadlineExceeded) || printed != "" {
				t.Errorf("an interrupt under %s gave %v and printed %q", catch, err, printed)
			}
			cancel()
		}
	}
}

func TestListsGoOnPastTheArrayPart(t *testing.T) {
	defer func(limit int) { lua.MaxArrayIndex = limit }(lua.MaxArrayIndex)
	lua.MaxArrayIndex = 16
	got := mustRun(t, Options{}, `
local t, sum = {}, 0
for i = 1, 20 do t[#t + 1] = i; table.insert(t, 1, -i) end
table.sort(t)
table.remove(t, 1)
for _, v in ipairs(t) do sum = sum + v end
print(#t, sum, select("#", unpack(t)), table.concat(t, " ", 38), math.log(8, 2))`)
	if want := "39\t20\t39\t19 20\t3\n"; got != want {
		t.Errorf("printed %q, want %q", got, want)
	}
}

func TestTableFieldsMatchGopherLua(t *testing.T) {
	theirs, ours := reflect.TypeFor[lua.LTable](), reflect.TypeFor[tableFields]()
	for i := range max(theirs.NumField(), ours.NumField()) {
		if a, b := theirs.Field(i), ours.Field(i); a.Name != b.Name || a.Type != b.Type {
			t.Errorf("field %d is %s %v, not %s %v", i, a.Name, a.Type, b.Name, b.Type)
		}
	}
}

func TestTraversalsSkipFewDeletedKeys(t *testing.T) {
	for name, source := range map[string]string{
		"a sliding window": `
local t = { "item", kept = 0 }
for i = 1, 5000 do
  t["k" .. i], t["k" .. i - 3] = i, nil
  local sum = 0
  for key, v in pairs(t) do sum = sum + (key == 1 and 0 or v) end
  assert(i < 3 or sum == 3 * i - 3)
end
return t`,
		"a work list": `
local t = {}
for i = 1, 5000 do t[-i] = i end
for i = 1, 4990 do assert(next(t) == -i); t[-i] = nil end
t[-1] = 1
local count = 0
for _ in pairs(t) do count = count + 1 end
assert(count == 11)
return t`,
	} {
		chunk, err := Compile(name, []byte(source))
		if err != nil {
			t.Fatal(err)
		}
		results, err := New(t.Context(), Options{}).Run(chunk)
		if err != nil {
			t.Fatal(err)
		}
		f := (*tableFields)(unsafe.Pointer(results[0].(*lua.LTable)))
		if visited := len(f.keys) - f.k2i[firstKey]; visited > fewDeleted+20 {
			t.Errorf("%s: a traversal visits %d keys", name, visited)
		}
	}
}

func TestCloseFinishesWhatScriptsLeave(t *testing.T) {
	out := t.TempDir()
	mustRun(t, Options{Access: Access{Out: out}}, `
io.open("left/open.txt", "w"):write("whole")
io.tmpfile():write("gone")
coroutine.wrap(function() pcall(coroutine.yield); io.open("resumed", "w") end)()`)
	if entries, _ := os.ReadDir(out); len(entries) != 1 || readFile(t, filepath.Join(out, "left/open.txt")) != "whole" {
		t.Errorf("the folder holds %v", entries)
	}
}

func BenchmarkLua(b *testing.B) {
	b.Run("new", func(b *testing.B) {
		for b.Loop() {
			_ = New(b.Context(), Options{}).Close()
		}
	})
	for name, source := range map[string]string{
		"calls":   "local function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end; f(20)",
		"lists":   "local t = {}; for i = 1, 1e4 do t[#t + 1] = -i end; table.sort(t); while #t > 0 do t[#t] = nil end",
		"strings": "for i = 1, 1e4 do ('id ' .. i):match('%d+'):gsub('1', '2') end",
		"churn":   "local t = {}; for i = 1, 1e4 do t[-i], t[1 - i] = i, nil; for _ in pairs(t) do end end",
		"numbers": "local n = 0; for i = 1, 1e4 do n = n + i % 7 + math.floor(i / 3) + #tostring(i) end",
		"pcall":   "for _ = 1, 1e4 do pcall(type, 1) end",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := run(b.Context(), Options{}, source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzScriptsNeverPanic(f *testing.F) {
	for _, source := range []string{
		"local a, b = 1, {f = 2}; a, b.f = b.f and a or #b, ...; return -a .. 'x'",
		"for i = 1, 2 do for k, v in pairs{i} do repeat local z = function() return k end until z; break end end",
		"return ('a1'):gsub('(%a)[0-9]-()%f[%d]%b()', '%1'), ('%5.2f %s'):format(1, nil), select(-1, unpack{1})",
		"function string:m(...) return pcall(coroutine.wrap(self.len), self, ...) end; return (''):m()",
	} {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		_, err := run(ctx, Options{}, source)
		if bug, ok := errors.AsType[*Bug](err); ok && !strings.Contains(source, "crash") {
			t.Fatal(bug, bug.Stack)
		}
	})
}
