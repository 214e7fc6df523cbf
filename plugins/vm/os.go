package vm

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/ncruces/go-strftime"
	lua "github.com/yuin/gopher-lua"
)

func (s *State) openOS() {
	started, epoch := time.Now(), s.stock("os", "time")
	s.library("os", functions{
		"execute": s.execute, "exit": exit, "date": date,
		"remove":    func(L *lua.LState) int { return result(L, lua.LTrue, s.options.Access.remove(text(L, 1))) },
		"rename":    func(L *lua.LState) int { return result(L, lua.LTrue, s.options.Access.rename(text(L, 1), text(L, 2))) },
		"tmpname":   func(L *lua.LState) int { return push(L, lua.LString(s.temporaryName())) },
		"clock":     func(L *lua.LState) int { return push(L, lua.LNumber(time.Since(started).Seconds())) },
		"difftime":  func(L *lua.LState) int { return push(L, lua.LNumber(integer(L, 1)-optionalInteger(L, 2, 0))) },
		"setlocale": func(L *lua.LState) int { return push(L, lua.LString("C")) },
		"getenv": func(L *lua.LState) int {
			value, set := os.LookupEnv(text(L, 1))
			return push(L, nilUnless(set, lua.LString(value)))
		},
		"time": func(L *lua.LState) int {
			for _, name := range []string{"day", "month", "year"} {
				if parts, given := L.Get(1).(*lua.LTable); given && parts.RawGetString(name) == lua.LNil {
					L.RaiseError("field '%s' missing in date table", name)
				}
			}
			return epoch(L)
		},
	}).RawSetString("setenv", lua.LNil)
}

func date(L *lua.LState) int {
	format, universal := strings.CutPrefix(optionalText(L, 1, "%c"), "!")
	t := time.Unix(int64(optionalInteger(L, 2, int(time.Now().Unix()))), 0)
	if universal {
		t = t.UTC()
	}
	if format != "*t" {
		return push(L, lua.LString(strftime.Format(format, t)))
	}
	parts := L.CreateTable(0, 9)
	values := []int{t.Year(), int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second(), int(t.Weekday()) + 1, t.YearDay()}
	for i, name := range strings.Fields("year month day hour min sec wday yday") {
		parts.RawSetString(name, lua.LNumber(values[i]))
	}
	parts.RawSetString("isdst", lua.LBool(t.IsDST()))
	return push(L, parts)
}

// temporaryName names a file in the output folder that is removed when the state closes.
func (s *State) temporaryName() string {
	name := s.options.Access.absolute("tmp-" + rand.Text())
	s.files.temporary = append(s.files.temporary, name)
	return name
}

// exit ends the script, not the process, which still has to commit or drop the results.
func exit(L *lua.LState) int {
	status := L.Get(1)
	if status == lua.LNil || status == lua.LTrue || status == lua.LNumber(0) {
		panic(fatal{errExit})
	}
	panic(fatal{&Error{Message: fmt.Sprintf("%sthe script called os.exit(%v)", where(L), status)}})
}

// shell prepares the first argument as a command, if the script is trusted.
func (s *State) shell(L *lua.LState) *exec.Cmd {
	if !s.options.Access.Trust {
		L.RaiseError("a script may not start programs; if you trust this one, run it with --trust")
	}
	shell, flag := "/bin/sh", "-c"
	if runtime.GOOS == "windows" {
		shell, flag = "cmd", "/c"
	}
	command := exec.CommandContext(L.Context(), shell, flag, text(L, 1))
	command.Stdout, command.Stderr = s.options.Stdout, s.options.Stderr
	command.WaitDelay = time.Second / 2 // its children may keep the pipes open
	return command
}

func (s *State) execute(L *lua.LState) int {
	if L.Get(1) == lua.LNil { // asks whether there is a shell
		if s.options.Access.Trust {
			return push(L, lua.LNumber(1))
		}
		return push(L, lua.LNumber(0))
	}
	command := s.shell(L)
	if err := command.Run(); command.ProcessState == nil {
		Raise(L, err)
	}
	return push(L, lua.LNumber(command.ProcessState.ExitCode()))
}

func (s *State) popen(L *lua.LState) int {
	command, f := s.shell(L), &file{}
	var pipe io.Closer
	if optionalText(L, 2, "r") == "w" {
		in, err := command.StdinPipe()
		f.writer, pipe = must(L, in, err), in
	} else {
		command.Stdout = nil
		out, err := command.StdoutPipe()
		f.reader, pipe = bufio.NewReader(must(L, out, err)), out
	}
	check(L, command.Start())
	f.finish = func() error {
		err := pipe.Close()
		_ = command.Wait() // Lua 5.1 does not report the status
		return err
	}
	return push(L, s.files.add(f))
}
