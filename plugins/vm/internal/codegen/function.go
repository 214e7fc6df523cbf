// Package codegen turns gopher-lua's syntax trees into code for its virtual
// machine.
//
// It replaces gopher-lua's own compiler, whose shortcuts give wrong
// answers to ordinary programs: a, b = b, a; x = f() and x or y;
// local print = function(s) print(s) end; long table constructors. This one
// takes none: a value goes to a fresh register unless one instruction makes it.
package codegen

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Runtime holds the Go functions that implement three operators.
type Runtime struct {
	// Concat receives all the operands of a chain of "..".
	Concat *lua.LFunction
	// Length and Modulo receive the operands of "#" and "%".
	Length, Modulo *lua.LFunction
}

// Error is a mistake in the source that the parser accepts.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Compile compiles a chunk. Its error is an [*Error].
func Compile(chunk []ast.Stmt, name string, runtime Runtime) (proto *lua.FunctionProto, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Error:
			err = cause
		default:
			panic(cause)
		}
	}()
	main := &function{source: name, runtime: runtime}
	return main.compile(&ast.FunctionExpr{ParList: &ast.ParList{HasVargs: true}, Stmts: chunk}), nil
}

// The layout of an instruction: opcode, A, C and B, or one wide Bx for C and B.
const (
	opcodeShift  = 26
	aShift       = 18
	cShift       = 9
	maxB         = 1<<cShift - 1
	maxBx        = 1<<aShift - 1
	jumpBias     = maxBx >> 1
	constantFlag = 1 << 8 // marks B or C as a constant, not a register
	maxRegisters = 250
)

type local struct {
	*lua.DbgLocalInfo
	captured bool
}

// function is one Lua function while it is compiled. Local i lives in
// register i, and temporaries are stacked above the locals.
type function struct {
	source  string
	runtime Runtime
	parent  *function

	proto     lua.FunctionProto
	constants pool[lua.LValue]
	names     pool[string] // of globals and fields, which the machine keeps apart
	upvalues  pool[string]
	operands  operands

	locals []local
	free   int // the lowest unused register
	loop   *loop
	line   int
}

// pool numbers distinct values in order of first use.
type pool[T comparable] struct {
	values []T
	places map[T]int
}

func (p *pool[T]) index(value T) int {
	place, known := p.places[value]
	if !known {
		if p.places == nil {
			p.places = map[T]int{}
		}
		place = len(p.values)
		p.places[value] = place
		p.values = append(p.values, value)
	}
	return place
}

func (f *function) compile(node *ast.FunctionExpr) *lua.FunctionProto {
	f.line, f.operands = node.Line(), operands{}
	f.reserve(len(node.ParList.Names))
	f.declare(node.ParList.Names...)
	if node.ParList.HasVargs {
		f.proto.IsVarArg = lua.VarArgIsVarArg
		if f.parent != nil {
			f.proto.IsVarArg |= lua.VarArgHasArg | lua.VarArgNeedsArg
			f.reserve(1)
			f.declare("arg")
		}
	}
	f.statements(node.Stmts)
	f.emit(lua.OP_RETURN, 0, 1, 0)
	f.endScope(0)
	if len(f.constants.values) > maxBx || len(f.upvalues.values) > maxRegisters {
		f.fail("this function has too many constants or outer variables; split it, or read the data from a file")
	}

	proto := f.protoWithNames()
	proto.LineDefined, proto.LastLineDefined = node.Line(), node.LastLine()
	proto.NumParameters, proto.IsVarArg = uint8(len(node.ParList.Names)), f.proto.IsVarArg
	proto.NumUsedRegisters = f.proto.NumUsedRegisters + 1 // a tail call drops the last
	proto.NumUpvalues, proto.DbgUpvalues = uint8(len(f.upvalues.values)), f.upvalues.values
	proto.Code, proto.DbgSourcePositions = f.proto.Code, f.proto.DbgSourcePositions
	proto.DbgLocals, proto.DbgCalls = f.proto.DbgLocals, f.proto.DbgCalls
	proto.FunctionPrototypes = f.proto.FunctionPrototypes
	f.constants.index(&lua.LUserData{Value: f.operands})
	proto.Constants = f.constants.values
	return proto
}

// protoWithNames returns a prototype whose private list of names is ours.
// Only lua.Compile can fill that list, so it compiles a call of each name.
func (f *function) protoWithNames() *lua.FunctionProto {
	calls := make([]ast.Stmt, len(f.names.values))
	for i, name := range f.names.values {
		calls[i] = &ast.FuncCallStmt{Expr: &ast.FuncCallExpr{Func: &ast.IdentExpr{Value: name}}}
	}
	proto, err := lua.Compile(calls, f.source)
	if err != nil {
		f.fail("%v", err)
	}
	return proto
}

func (f *function) fail(format string, args ...any) {
	panic(&Error{f.line, fmt.Sprintf(format, args...)})
}

// at gives the instructions that follow the line of a node.
func (f *function) at(node ast.PositionHolder) {
	if node.Line() > 0 {
		f.line = node.Line()
	}
}

// here is the place of the next instruction.
func (f *function) here() int { return len(f.proto.Code) }

// emit adds an instruction. A wide Bx is given as b.
func (f *function) emit(opcode, a, b, c int) {
	f.proto.Code = append(f.proto.Code, uint32(opcode)<<opcodeShift|uint32(a<<aShift|c<<cShift|b))
	f.proto.DbgSourcePositions = append(f.proto.DbgSourcePositions, f.line)
}

// jump adds a jumping instruction, to be patched later, and returns its place.
func (f *function) jump(opcode, a int) int {
	f.emit(opcode, a, 0, 0)
	return f.here() - 1
}

func (f *function) patch(target int, jumps ...int) {
	for _, from := range jumps {
		offset := target - from - 1
		if max(offset, -offset) > jumpBias {
			f.fail("this loop or branch is too long; split it into functions")
		}
		f.proto.Code[from] |= uint32(offset + jumpBias)
	}
}

// reserve takes n registers and returns the first.
func (f *function) reserve(n int) int {
	f.free += n
	if f.free > maxRegisters {
		f.fail("too many local variables or arguments at once; the limit is %d", maxRegisters)
	}
	f.proto.NumUsedRegisters = max(f.proto.NumUsedRegisters, uint8(f.free))
	return f.free - n
}

// declare names the registers just above the locals.
func (f *function) declare(names ...string) {
	for _, name := range names {
		info := &lua.DbgLocalInfo{Name: name, StartPc: f.here() - 1}
		f.proto.DbgLocals = append(f.proto.DbgLocals, info)
		f.locals = append(f.locals, local{DbgLocalInfo: info})
	}
}

// closeUpvalues gives closures their own copies of the locals from level up.
func (f *function) closeUpvalues(level int) {
	if slices.ContainsFunc(f.locals[level:], func(l local) bool { return l.captured }) {
		f.emit(lua.OP_CLOSE, level, 0, 0)
	}
}

// endScope ends the scope of the locals from level up.
func (f *function) endScope(level int) {
	for _, l := range f.locals[level:] {
		l.EndPc = f.here()
	}
	f.locals, f.free = f.locals[:level], level
}

// scope is where a variable lives, in the words of Lua's error messages.
type scope string

const (
	localScope   scope = "local"
	upvalueScope scope = "upvalue"
	globalScope  scope = "global"
)

// resolve returns a variable's scope and its register, upvalue or name index.
func (f *function) resolve(name string) (scope, int) {
	if register := f.register(name); register >= 0 {
		return localScope, register
	}
	for outer := f.parent; outer != nil; outer = outer.parent {
		if register := outer.register(name); register >= 0 {
			outer.locals[register].captured = true
			return upvalueScope, f.upvalues.index(name)
		}
	}
	return globalScope, f.names.index(name)
}

func (f *function) register(name string) int {
	for register, l := range slices.Backward(f.locals) {
		if l.Name == name {
			return register
		}
	}
	return -1
}
