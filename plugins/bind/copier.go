package bind

import (
	"fmt"
	"reflect"

	lua "github.com/yuin/gopher-lua"
)

// A copier copies values from one interpreter to another. Tables and Lua
// functions are copied, objects are shared, and whatever belongs to the
// standard library or the module becomes the other interpreter's own.
type copier struct {
	from, to     *interpreter
	counterparts map[lua.LValue]lua.LValue
	copies       map[lua.LValue]lua.LValue
	upvalues     map[*lua.Upvalue]*lua.Upvalue
}

func newCopier(from, to *interpreter) *copier {
	c := &copier{
		from: from, to: to,
		counterparts: map[lua.LValue]lua.LValue{},
		copies:       map[lua.LValue]lua.LValue{},
		upvalues:     map[*lua.Upvalue]*lua.Upvalue{},
	}
	for path, builtIn := range from.builtIns {
		if counterpart, found := to.builtIns[path]; found {
			c.counterparts[builtIn] = counterpart
		}
	}
	return c
}

// noteBuiltIns names the tables, functions and objects of a new interpreter.
func (s *interpreter) noteBuiltIns(path string, v lua.LValue, seen map[lua.LValue]bool) {
	if kind := v.Type(); kind != lua.LTTable && kind != lua.LTFunction && kind != lua.LTUserData {
		return
	}
	s.builtIns[path] = v
	if table, isTable := v.(*lua.LTable); isTable && !seen[v] {
		seen[v] = true
		for _, key := range stringKeys(table) {
			s.noteBuiltIns(path+"."+key, table.RawGetString(key), seen)
		}
	}
}

// copyWithGlobals copies values, and the globals that the script has set.
func (c *copier) copyWithGlobals(values []lua.LValue) (copies []lua.LValue, err error) {
	for _, name := range stringKeys(c.from.G.Global) {
		// A global that cannot be copied, such as an open file, is nil in the copy.
		if copied, err := c.copy(c.from.G.Global.RawGetString(name)); err == nil {
			c.to.G.Global.RawSetString(name, copied)
		}
	}
	copies = make([]lua.LValue, len(values))
	for i, v := range values {
		if copies[i], err = c.copy(v); err != nil {
			return nil, err
		}
	}
	return copies, nil
}

func (c *copier) copy(v lua.LValue) (lua.LValue, error) {
	switch v.(type) {
	case *lua.LNilType, lua.LBool, lua.LNumber, lua.LString:
		return v, nil
	}
	if counterpart, found := c.counterparts[v]; found {
		return counterpart, nil
	}
	if copied, found := c.copies[v]; found {
		return copied, nil
	}
	switch v := v.(type) {
	case *lua.LTable:
		return c.copyTable(v)
	case *lua.LFunction:
		if !v.IsG {
			return c.copyFunction(v)
		}
	case *lua.LUserData:
		if class := c.to.classes[reflect.TypeOf(v.Value)]; class != nil {
			c.copies[v] = &lua.LUserData{Value: v.Value, Metatable: class.metatable}
			return c.copies[v], nil
		}
	}
	return nil, fmt.Errorf("a %s such as an open file, iterator or coroutine cannot pass to another job or recipe", v.Type())
}

func (c *copier) copyTable(table *lua.LTable) (lua.LValue, error) {
	copied := c.to.CreateTable(table.Len(), 0)
	c.copies[table] = copied
	// Next keeps the order of insertion, which ForEach does not.
	for key, item := table.Next(lua.LNil); key != lua.LNil; key, item = table.Next(key) {
		copiedKey, err := c.copy(key)
		if err != nil {
			return nil, err
		}
		copiedItem, err := c.copy(item)
		if err != nil {
			return nil, err
		}
		copied.RawSet(copiedKey, copiedItem)
	}
	if known, isStrict := c.from.strictTables[table]; isStrict {
		return c.to.strict(copied, known.what, known.names), nil
	}
	var err error
	copied.Metatable, err = c.copy(table.Metatable)
	return copied, err
}

func (c *copier) copyFunction(function *lua.LFunction) (lua.LValue, error) {
	copied := c.to.NewFunctionFromProto(function.Proto)
	c.copies[function] = copied
	for i, upvalue := range function.Upvalues {
		if c.upvalues[upvalue] == nil {
			c.upvalues[upvalue] = &lua.Upvalue{}
			held, err := c.copy(upvalue.Value())
			if err != nil {
				return nil, err
			}
			c.upvalues[upvalue].SetValue(held)
		}
		copied.Upvalues[i] = c.upvalues[upvalue]
	}
	return copied, nil
}
