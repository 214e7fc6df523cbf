package vm

import (
	"bufio"
	"errors"
	"io"
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// file is what io.open returns, or a standard stream, or a program's pipe.
type file struct {
	reader *bufio.Reader
	writer io.Writer
	disk   *os.File     // set if it can seek
	finish func() error // nil for a standard stream
	closed bool
}

func (f *file) flush() error {
	if buffer, ok := f.writer.(*bufio.Writer); ok {
		return buffer.Flush()
	}
	return nil
}

// unread moves the file's position back to what the script has read.
func (f *file) unread() (err error) {
	if f.disk != nil && f.reader != nil && f.reader.Buffered() > 0 {
		_, err = f.disk.Seek(-int64(f.reader.Buffered()), io.SeekCurrent)
		f.reader.Reset(f.disk)
	}
	return err
}

// write raises a failure, since an ignored one would leave an incomplete file.
func (f *file) write(L *lua.LState, first int) int {
	if f.writer == nil {
		return result(L, nil, errors.New("the file is not open for writing"))
	}
	err := f.unread()
	for n := first; n <= L.GetTop() && err == nil; n++ {
		_, err = io.WriteString(f.writer, text(L, n))
	}
	return push(L, must(L, lua.LTrue, err))
}

// read reads by the formats from the given argument on.
func (f *file) read(L *lua.LState, first int) int {
	if f.reader == nil {
		return result(L, nil, errors.New("the file is not open for reading"))
	}
	check(L, f.flush())
	var values []lua.LValue
	for n := first; n == first || n <= L.GetTop() && values[len(values)-1] != lua.LNil; n++ {
		value, err := f.readOne(L, n)
		if err != nil && !errors.Is(err, io.EOF) {
			return result(L, nil, err)
		}
		values = append(values, value)
	}
	return push(L, values...)
}

func (f *file) readOne(L *lua.LState, n int) (lua.LValue, error) {
	count := maxString + 1
	switch format := optionalText(L, n, "*l"); {
	case strings.HasPrefix(format, "*l"):
		line, err := f.reader.ReadString('\n')
		return nilUnless(line != "", lua.LString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))), err
	case strings.HasPrefix(format, "*n"):
		return f.readNumber(), nil
	case L.Get(n).Type() == lua.LTNumber:
		if _, err := f.reader.Peek(1); err != nil {
			return lua.LNil, err
		}
		count = min(count, integer(L, n))
	case !strings.HasPrefix(format, "*a"):
		L.ArgError(n, "invalid format")
	}
	var out strings.Builder
	_, err := io.CopyN(&out, f.reader, int64(count))
	checkLength(L, float64(out.Len()))
	return lua.LString(out.String()), err
}

// readNumber skips spaces, and reads the longest number that follows.
func (f *file) readNumber() lua.LValue {
	const longest = 200
	among := func(i int, bytes string) bool {
		ahead, err := f.reader.Peek(i + 1)
		return err == nil && strings.IndexByte(bytes, ahead[i]) >= 0
	}
	for among(0, spaces) {
		_, _ = f.reader.Discard(1)
	}
	size := 0
	for size < longest && among(size, "0123456789+-.abcdefxABCDEFX") {
		size++
	}
	for word, _ := f.reader.Peek(size); len(word) > 0; word = word[:len(word)-1] {
		if value, ok := toNumber(lua.LString(word)); ok {
			_, _ = f.reader.Discard(len(word))
			return lua.LNumber(value)
		}
	}
	return lua.LNil
}

func (f *file) seek(L *lua.LState, first int) int {
	whence, known := map[string]int{"set": io.SeekStart, "cur": io.SeekCurrent, "end": io.SeekEnd}[optionalText(L, first, "cur")]
	if !known {
		L.ArgError(first, "invalid option")
	}
	check(L, errors.Join(f.flush(), f.unread()))
	at, err := f.disk.Seek(int64(optionalInteger(L, first+1, 0)), whence) // fails if disk is nil
	return result(L, lua.LNumber(at), err)
}
