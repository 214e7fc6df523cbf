package vm

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/plugins/vm/internal/codegen"
)

// Chunk is compiled source, which any number of states may run at once.
type Chunk struct {
	proto *lua.FunctionProto
}

// ErrIncomplete is the cause of a syntax error that more lines might complete.
var ErrIncomplete = errors.New("the source ends too soon")

// Compile compiles the contents of a Lua file, in UTF-8 or in the encoding of
// its byte-order mark. Errors, now and when it runs, will carry its name.
func Compile(name string, source []byte) (*Chunk, error) {
	source = disk.Text(source)
	if bytes.HasPrefix(source, []byte("#!")) {
		source = append([]byte("--"), source...)
	}
	block, err := parse.Parse(bytes.NewReader(source), name)
	if syntax, ok := errors.AsType[*parse.Error](err); ok {
		return nil, syntaxError(name, source, syntax)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	proto, err := codegen.Compile(block, name, operators)
	if fault, ok := errors.AsType[*codegen.Error](err); ok {
		return nil, &Error{Message: fmt.Sprintf("%s:%d: %v", name, fault.Line, fault)}
	}
	return &Chunk{proto}, err
}

// hints explain the symbols that other languages lead people to type.
var hints = map[string]string{
	"!": "write ~= for unequal, and not for negation",
	"&": "write and, in words",
	"|": "write or, in words",
	"%": "a comment starts with --",
	"#": "a comment starts with --",
	"/": "Lua 5.1 has no //: a comment starts with --, and math.floor(a / b) divides",
	"+": "Lua has no += or ++: write x = x + 1",
}

func syntaxError(name string, source []byte, syntax *parse.Error) *Error {
	if syntax.Pos.Line == parse.EOF {
		last := 1 + bytes.Count(bytes.TrimSpace(source), []byte("\n"))
		return &Error{
			Message: fmt.Sprintf("%s:%d: %v: an 'end', a bracket or a quote is missing", name, last, ErrIncomplete),
			Cause:   ErrIncomplete,
		}
	}
	line, message := syntax.Pos.Line, strings.ToLower(syntax.Message)
	if syntax.Pos.Column == 0 { // the scanner has just passed the end of the faulty line
		line--
	}
	if message == "parse error" {
		message = "syntax error"
	}
	near := fmt.Sprintf("near '%s'", syntax.Token)
	switch {
	case hints[syntax.Token] != "":
		near += ": " + hints[syntax.Token]
	case syntax.Token == "\x00":
		near = "near a zero byte: save the script as UTF-8 text"
	case message == "invalid token" && syntax.Token >= "\x80":
		near = "near a character beyond ASCII, such as a curly quote; those belong only in strings and comments"
	}
	return &Error{Message: fmt.Sprintf("%s:%d: %s %s", name, line, message, near)}
}
