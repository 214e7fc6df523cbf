package codegen

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// isMultiValued tells whether node gives any number of values at the end of a list.
func isMultiValued(node ast.Expr) bool {
	switch node := node.(type) {
	case *ast.FuncCallExpr:
		return !node.AdjustRet
	case *ast.Comma3Expr:
		return !node.AdjustRet
	}
	return false
}

// multiValue pushes the wanted number of values of a call or of "...".
func (f *function) multiValue(node ast.Expr, want int) {
	if call, ok := node.(*ast.FuncCallExpr); ok {
		f.call(call, lua.OP_CALL, want)
		return
	}
	f.at(node)
	if f.proto.IsVarArg == 0 {
		f.fail("cannot use '...' outside a vararg function")
	}
	f.proto.IsVarArg &^= lua.VarArgNeedsArg
	f.emit(lua.OP_VARARG, f.reserve(max(want, 0)), want+1, 0)
}

// list pushes the wanted number of values, or all for lua.MultRet. It returns
// how many, which is lua.MultRet if only the running code will know.
func (f *function) list(nodes []ast.Expr, want int) int {
	first, count := f.free, len(nodes)
	for i, node := range nodes {
		switch {
		case i < len(nodes)-1 || !isMultiValued(node):
			f.push(node)
		case want == lua.MultRet:
			f.multiValue(node, want)
			return want
		default:
			f.multiValue(node, max(0, want-i))
			count = want
		}
	}
	if want == lua.MultRet {
		return count
	}
	if count < want {
		f.emit(lua.OP_LOADNIL, f.reserve(want-count), first+want-1, 0)
	}
	f.free = first + want
	return want
}

func (f *function) call(node *ast.FuncCallExpr, opcode, want int) {
	callee, name, self := f.free, node.Method, 0
	if node.Func != nil {
		f.push(node.Func)
		name = lastName(node.Func)
	} else {
		receiver := f.operand(node.Receiver)
		_, key := f.key(&ast.StringExpr{Value: name}, lua.OP_SELF, lua.OP_SELF)
		f.at(node)
		f.recordOperand(receiver, node.Receiver)
		f.emit(lua.OP_SELF, callee, receiver, key)
		f.free, self = callee, 1
		f.reserve(2)
	}
	count := f.list(node.Args, lua.MultRet)
	if count != lua.MultRet {
		count += self
	}
	f.at(node)
	f.recordOperand(callee, node.Func)
	if node.Func == nil {
		f.operands[f.here()][0].Name = fmt.Sprintf("method '%s'", name)
	}
	f.proto.DbgCalls = append(f.proto.DbgCalls, lua.DbgCall{Name: name, Pc: f.here()})
	f.emit(opcode, callee, count+1, want+1)
	f.free = callee
	f.reserve(max(want, 0))
}

// callRuntime pushes the result of an operator that a Go function carries out.
func (f *function) callRuntime(node ast.Expr, operator *lua.LFunction, operands ...ast.Expr) {
	callee := f.reserve(1)
	f.emit(lua.OP_LOADK, callee, f.constants.index(operator), 0)
	for _, operand := range operands {
		f.push(operand)
	}
	f.at(node)
	for i, operand := range operands {
		f.recordOperand(callee+1+i, operand)
	}
	f.emit(lua.OP_CALL, callee, len(operands)+1, 2)
	f.free = callee + 1
}

func (f *function) table(node *ast.TableExpr) {
	items := 0
	for _, field := range node.Fields {
		items += bit(field.Key == nil)
	}
	table := f.reserve(1)
	f.emit(lua.OP_NEWTABLE, table, min(items, maxB), min(len(node.Fields)-items, maxB))

	// Items wait in registers, and are stored a batch at a time.
	batch := 0
	flush := func(count int) {
		if batch++; batch <= maxB {
			f.emit(lua.OP_SETLIST, table, count, batch)
		} else {
			f.emit(lua.OP_SETLIST, table, count, 0)
			f.emit(0, 0, batch, 0)
		}
		f.free = table + 1
	}
	for i, field := range node.Fields {
		top := f.free
		switch {
		case field.Key != nil:
			opcode, key := f.key(field.Key, lua.OP_SETTABLEKS, lua.OP_SETTABLE)
			f.emit(opcode, table, key, f.constantOrOperand(field.Value))
			f.free = top
		case i == len(node.Fields)-1 && isMultiValued(field.Value):
			f.multiValue(field.Value, lua.MultRet)
			flush(0)
		case f.push(field.Value)-table == lua.FieldsPerFlush:
			flush(lua.FieldsPerFlush)
		}
	}
	if waiting := f.free - table - 1; waiting > 0 {
		flush(waiting)
	}
}
