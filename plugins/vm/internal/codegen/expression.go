package codegen

import (
	"errors"
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// fresh asks value for a new register on top of the others.
const fresh = -1

// push evaluates node into a new register.
func (f *function) push(node ast.Expr) int { return f.value(node, fresh) }

// operand returns a register that holds node's value: a local's own, or a new one.
func (f *function) operand(node ast.Expr) int {
	if name, ok := node.(*ast.IdentExpr); ok {
		if register := f.register(name.Value); register >= 0 {
			return register
		}
	}
	return f.push(node)
}

func (f *function) constantOrOperand(node ast.Expr) int {
	if constant := f.literal(node); constant != nil {
		if index := f.constants.index(constant); index < constantFlag {
			return index | constantFlag
		}
	}
	return f.operand(node)
}

// key evaluates a table's key, and picks the faster opcode if it is a name.
func (f *function) key(node ast.Expr, byName, byValue int) (opcode, key int) {
	name, ok := node.(*ast.StringExpr)
	if !ok {
		return byValue, f.constantOrOperand(node)
	}
	if _, known := f.names.places[name.Value]; known || len(f.names.values) < constantFlag {
		if index := f.names.index(name.Value); index < constantFlag {
			return byName, index | constantFlag
		}
	}
	return byName, f.push(node)
}

// ParseNumber reads a decimal or hexadecimal number as Lua does: "010" is ten.
func ParseNumber(text string) (float64, bool) {
	if strings.ContainsAny(text, "xX") && !strings.ContainsAny(text, "pP") {
		text += "p0"
	}
	number, err := strconv.ParseFloat(text, 64)
	return number, !errors.Is(err, strconv.ErrSyntax) && !strings.Contains(text, "_")
}

// literal returns the value of a string or a number, and nil for anything else.
func (f *function) literal(node ast.Expr) lua.LValue {
	switch node := node.(type) {
	case *ast.StringExpr:
		return lua.LString(node.Value)
	case *ast.NumberExpr:
		number, ok := ParseNumber(node.Value)
		if !ok {
			f.at(node)
			f.fail("malformed number near '%s'", node.Value)
		}
		return lua.LNumber(number)
	case *ast.UnaryMinusOpExpr:
		// The pool of constants cannot tell -0 from 0.
		if number, ok := f.literal(node.Expr).(lua.LNumber); ok && number != 0 {
			return -number
		}
	}
	return nil
}

// value evaluates node into a register and returns it. A given register is
// written last of all, since node may read the variable that lives there.
func (f *function) value(node ast.Expr, into int) int {
	top := f.free
	finish := func(opcode, b, c int) int {
		f.free = top
		if into == fresh {
			into = f.reserve(1)
		}
		f.at(node)
		f.emit(opcode, into, b, c)
		return into
	}
	if constant := f.literal(node); constant != nil {
		return finish(lua.OP_LOADK, f.constants.index(constant), 0)
	}
	switch node := node.(type) {
	case *ast.NilExpr:
		return finish(lua.OP_LOADK, f.constants.index(lua.LNil), 0)
	case *ast.TrueExpr:
		return finish(lua.OP_LOADBOOL, 1, 0)
	case *ast.FalseExpr:
		return finish(lua.OP_LOADBOOL, 0, 0)
	case *ast.IdentExpr:
		where, index := f.resolve(node.Value)
		return finish(where.loadOpcode(), index, 0)
	case *ast.AttrGetExpr:
		table := f.operand(node.Object)
		opcode, key := f.key(node.Key, lua.OP_GETTABLEKS, lua.OP_GETTABLE)
		f.recordOperand(table, node.Object)
		return finish(opcode, table, key)
	case *ast.ArithmeticOpExpr:
		if node.Operator == "%" {
			break
		}
		left, right := f.constantOrOperand(node.Lhs), f.constantOrOperand(node.Rhs)
		f.recordOperand(left, node.Lhs)
		f.recordOperand(right, node.Rhs)
		return finish(lua.OP_ADD+strings.Index("+-*/%^", node.Operator), left, right)
	case *ast.UnaryMinusOpExpr:
		operand := f.operand(node.Expr)
		f.recordOperand(operand, node.Expr)
		return finish(lua.OP_UNM, operand, 0)
	case *ast.UnaryNotOpExpr:
		return finish(lua.OP_NOT, f.operand(node.Expr), 0)
	case *ast.RelationalOpExpr:
		holds := f.branch(node, true)
		finish(lua.OP_LOADBOOL, 0, 1) // and skip the next
		f.patch(f.here(), holds...)
		f.emit(lua.OP_LOADBOOL, into, 1, 0)
		return into
	case *ast.FunctionExpr:
		inner := &function{source: f.source, runtime: f.runtime, parent: f}
		f.proto.FunctionPrototypes = append(f.proto.FunctionPrototypes, inner.compile(node))
		finish(lua.OP_CLOSURE, len(f.proto.FunctionPrototypes)-1, 0)
		for _, name := range inner.upvalues.values {
			where, index := f.resolve(name)
			f.emit(where.loadOpcode(), 0, index, 0)
		}
		return into
	}
	f.compound(node)
	if into == fresh {
		return top
	}
	return finish(lua.OP_MOVE, top, 0)
}

func (s scope) loadOpcode() int {
	switch s {
	case localScope:
		return lua.OP_MOVE
	case upvalueScope:
		return lua.OP_GETUPVAL
	}
	return lua.OP_GETGLOBAL
}

// compound pushes a value that takes several steps to make.
func (f *function) compound(node ast.Expr) {
	switch node := node.(type) {
	case *ast.LogicalOpExpr:
		result := f.push(node.Lhs)
		f.emit(lua.OP_TEST, result, 0, bit(node.Operator == "or"))
		decided := f.jump(lua.OP_JMP, 0)
		f.free = result
		f.push(node.Rhs)
		f.patch(f.here(), decided)
	case *ast.TableExpr:
		f.table(node)
	case *ast.ArithmeticOpExpr:
		f.callRuntime(node, f.runtime.Modulo, node.Lhs, node.Rhs)
	case *ast.UnaryLenOpExpr:
		f.callRuntime(node, f.runtime.Length, node.Expr)
	case *ast.StringConcatOpExpr:
		parts := []ast.Expr{node.Lhs}
		rest := node.Rhs
		for chain, ok := rest.(*ast.StringConcatOpExpr); ok; chain, ok = rest.(*ast.StringConcatOpExpr) {
			parts, rest = append(parts, chain.Lhs), chain.Rhs
		}
		f.callRuntime(node, f.runtime.Concat, append(parts, rest)...)
	default:
		f.multiValue(node, 1)
	}
}

// branch returns jumps that are taken if node's truth equals when.
func (f *function) branch(node ast.Expr, when bool) []int {
	top := f.free
	switch node := node.(type) {
	case *ast.UnaryNotOpExpr:
		return f.branch(node.Expr, !when)
	case *ast.LogicalOpExpr:
		decisive := node.Operator == "or"
		early := f.branch(node.Lhs, decisive)
		late := f.branch(node.Rhs, when)
		if when == decisive {
			return append(early, late...)
		}
		f.patch(f.here(), early...)
		return late
	case *ast.RelationalOpExpr:
		left, right := f.constantOrOperand(node.Lhs), f.constantOrOperand(node.Rhs)
		if node.Operator[0] == '>' {
			left, right = right, left
		}
		opcode := lua.OP_EQ
		switch node.Operator {
		case "<", ">":
			opcode = lua.OP_LT
		case "<=", ">=":
			opcode = lua.OP_LE
		}
		f.at(node)
		f.emit(opcode, bit(when != (node.Operator == "~=")), left, right)
	default:
		f.emit(lua.OP_TEST, f.operand(node), 0, bit(when))
	}
	f.free = top
	return []int{f.jump(lua.OP_JMP, 0)}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
