package codegen

import (
	"slices"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

type loop struct {
	level  int // the number of locals outside it
	breaks []int
}

func (f *function) statements(nodes []ast.Stmt) {
	for _, node := range nodes {
		f.at(node)
		f.statement(node)
		f.free = len(f.locals)
	}
}

// block compiles statements in a scope of their own, which begins with names.
func (f *function) block(nodes []ast.Stmt, names ...string) {
	level := f.reserve(len(names))
	f.declare(names...)
	f.statements(nodes)
	f.closeUpvalues(level)
	f.endScope(level)
}

func (f *function) statement(node ast.Stmt) {
	switch node := node.(type) {
	case *ast.LocalAssignStmt:
		f.local(node)
	case *ast.AssignStmt:
		f.assign(node.Lhs, node.Rhs)
	case *ast.FuncDefStmt:
		f.define(node)
	case *ast.FuncCallStmt:
		f.call(node.Expr.(*ast.FuncCallExpr), lua.OP_CALL, 0)
	case *ast.ReturnStmt:
		f.returnStatement(node.Exprs)
	case *ast.DoBlockStmt:
		f.block(node.Stmts)
	case *ast.IfStmt:
		f.ifStatement(node)
	case *ast.WhileStmt:
		f.breakable(func() { f.while(node) })
	case *ast.RepeatStmt:
		f.breakable(func() { f.repeat(node) })
	case *ast.NumberForStmt:
		f.breakable(func() { f.numericFor(node) })
	case *ast.GenericForStmt:
		f.breakable(func() { f.genericFor(node) })
	case *ast.BreakStmt:
		if f.loop == nil {
			f.fail("no loop to break")
		}
		f.closeUpvalues(f.loop.level)
		f.loop.breaks = append(f.loop.breaks, f.jump(lua.OP_JMP, 0))
	default:
		f.fail("Lua 5.1 has no goto; use an if, or break out of repeat ... until true")
	}
}

func (f *function) local(node *ast.LocalAssignStmt) {
	// "local function f" sees itself and "local f = function" does not. In the
	// tree they differ only in that the first records its last line.
	if node.LastLine() > 0 {
		f.declare(node.Names...)
		f.value(node.Exprs[0], f.reserve(1))
		return
	}
	f.list(node.Exprs, len(node.Names))
	f.declare(node.Names...)
}

func (f *function) define(node *ast.FuncDefStmt) {
	target := node.Name.Func
	if target == nil {
		target = &ast.AttrGetExpr{Object: node.Name.Receiver, Key: &ast.StringExpr{Value: node.Name.Method}}
		node.Func.ParList.Names = slices.Insert(node.Func.ParList.Names, 0, "self")
	}
	f.assign([]ast.Expr{target}, []ast.Expr{node.Func})
}

// assign evaluates everything on both sides before it stores anything.
func (f *function) assign(targets, values []ast.Expr) {
	if len(targets) == 1 && len(values) == 1 {
		f.assignOne(targets[0], values[0])
		return
	}
	tables := make([]int, len(targets))
	for i, target := range targets {
		if field, ok := target.(*ast.AttrGetExpr); ok {
			tables[i] = f.push(field.Object)
			f.push(field.Key)
		}
	}
	first := f.free
	f.list(values, len(targets))
	for i, target := range slices.Backward(targets) {
		f.at(target)
		if field, ok := target.(*ast.AttrGetExpr); ok {
			f.recordOperand(tables[i], field.Object)
			f.emit(lua.OP_SETTABLE, tables[i], tables[i]+1, first+i)
		} else {
			f.store(target.(*ast.IdentExpr).Value, first+i)
		}
	}
}

func (f *function) assignOne(target, value ast.Expr) {
	switch target := target.(type) {
	case *ast.AttrGetExpr:
		table := f.operand(target.Object)
		opcode, key := f.key(target.Key, lua.OP_SETTABLEKS, lua.OP_SETTABLE)
		stored := f.constantOrOperand(value)
		f.at(target)
		f.recordOperand(table, target.Object)
		f.emit(opcode, table, key, stored)
	case *ast.IdentExpr:
		if register := f.register(target.Value); register >= 0 {
			f.value(value, register)
		} else {
			f.store(target.Value, f.operand(value))
		}
	}
}

func (f *function) store(name string, from int) {
	switch where, index := f.resolve(name); where {
	case localScope:
		f.emit(lua.OP_MOVE, index, from, 0)
	case upvalueScope:
		f.emit(lua.OP_SETUPVAL, from, index, 0)
	case globalScope:
		f.emit(lua.OP_SETGLOBAL, from, index, 0)
	}
}

func (f *function) returnStatement(results []ast.Expr) {
	first := f.free
	if len(results) == 1 {
		if call, ok := results[0].(*ast.FuncCallExpr); ok && !call.AdjustRet {
			f.call(call, lua.OP_TAILCALL, lua.MultRet)
			f.emit(lua.OP_RETURN, first, 0, 0)
			return
		}
	}
	f.emit(lua.OP_RETURN, first, f.list(results, lua.MultRet)+1, 0)
}

func (f *function) ifStatement(node *ast.IfStmt) {
	exits := f.branch(node.Condition, false)
	f.block(node.Then)
	if len(node.Else) > 0 {
		skip := f.jump(lua.OP_JMP, 0)
		f.patch(f.here(), exits...)
		f.block(node.Else)
		exits = []int{skip}
	}
	f.patch(f.here(), exits...)
}

// breakable compiles a loop and makes its breaks jump to its end.
func (f *function) breakable(compile func()) {
	outer := f.loop
	f.loop = &loop{level: len(f.locals)}
	compile()
	f.endScope(f.loop.level)
	f.patch(f.here(), f.loop.breaks...)
	f.loop = outer
}

func (f *function) while(node *ast.WhileStmt) {
	start := f.here()
	exits := f.branch(node.Condition, false)
	f.block(node.Stmts)
	f.patch(start, f.jump(lua.OP_JMP, 0))
	f.patch(f.here(), exits...)
}

func (f *function) repeat(node *ast.RepeatStmt) {
	start := f.here()
	f.statements(node.Stmts)
	exits := f.branch(node.Condition, true)
	f.closeUpvalues(f.loop.level)
	f.patch(start, f.jump(lua.OP_JMP, 0))
	f.patch(f.here(), exits...)
	f.closeUpvalues(f.loop.level)
}

func (f *function) numericFor(node *ast.NumberForStmt) {
	step := node.Step
	if step == nil {
		step = &ast.NumberExpr{Value: "1"}
	}
	control := f.free
	for _, bound := range []ast.Expr{node.Init, node.Limit, step} {
		// The machine's loop takes no numeric strings, but its arithmetic does.
		f.push(&ast.ArithmeticOpExpr{Operator: "-", Lhs: bound, Rhs: &ast.NumberExpr{Value: "0"}})
	}
	f.declare("(for index)", "(for limit)", "(for step)")
	f.at(node)
	enter := f.jump(lua.OP_FORPREP, control)
	f.block(node.Stmts, node.Name)
	f.at(node)
	f.patch(f.here(), enter)
	f.patch(enter+1, f.jump(lua.OP_FORLOOP, control))
}

func (f *function) genericFor(node *ast.GenericForStmt) {
	control := f.free
	f.list(node.Exprs, 3)
	f.declare("(for generator)", "(for state)", "(for control)")
	enter := f.jump(lua.OP_JMP, 0)
	f.block(node.Stmts, node.Names...)
	f.at(node)
	f.patch(f.here(), enter)
	f.recordOperand(control, nil)
	f.emit(lua.OP_TFORLOOP, control, 0, len(node.Names))
	f.patch(enter+1, f.jump(lua.OP_JMP, 0))
}
