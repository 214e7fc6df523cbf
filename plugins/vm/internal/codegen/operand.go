package codegen

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/ast"
)

// Operand is an input of an instruction that can fail.
type Operand struct {
	// Register is negative for a constant.
	Register int
	// Name reads like "global 'x'"; a computed value has none.
	Name string
}

// operands is stored after a function's constants.
type operands map[int][]Operand

// Operands returns the inputs of the instruction at pc, so that an error can
// say which variable has the wrong type.
func Operands(proto *lua.FunctionProto, pc int) []Operand {
	return proto.Constants[len(proto.Constants)-1].(*lua.LUserData).Value.(operands)[pc]
}

// recordOperand records an input of the next instruction.
func (f *function) recordOperand(register int, node ast.Expr) {
	operand := Operand{Register: register}
	if register&constantFlag != 0 {
		operand.Register = -1
	}
	switch node := node.(type) {
	case *ast.IdentExpr:
		where, _ := f.resolve(node.Value)
		operand.Name = fmt.Sprintf("%s '%s'", where, node.Value)
	case *ast.AttrGetExpr:
		operand.Name = fmt.Sprintf("field '%s'", lastName(node))
	}
	f.operands[f.here()] = append(f.operands[f.here()], operand)
}

// lastName returns the c of c or a.b.c, and otherwise "?".
func lastName(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.IdentExpr:
		return node.Value
	case *ast.AttrGetExpr:
		if key, ok := node.Key.(*ast.StringExpr); ok && key.Value != "" {
			return key.Value
		}
	}
	return "?"
}
