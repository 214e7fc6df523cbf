package bind

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/param"
	"github.com/lrrlab/lrrlab/plugins/vm"
)

// members are the methods and fields of one class in one state.
type members struct {
	metatable *lua.LTable
	methods   map[string]*lua.LFunction
	fields    map[string]*binding
	// indexer serves keys that are not strings, such as v[3].
	indexer *binding
}

// buildModule makes the lab table and the classes from their declarations.
func (s *interpreter) buildModule() {
	s.lab = s.namespace("lab")
	s.classes = map[reflect.Type]*members{}
	byName := map[string]*members{}
	for _, subject := range s.host.subjects() {
		for _, class := range subject.classes {
			byName[class.name] = s.newClass(class)
			s.classes[class.holds] = byName[class.name]
		}
	}
	for _, subject := range s.host.subjects() {
		for i := range subject.bindings {
			b := &subject.bindings[i]
			cut := strings.IndexAny(b.name, ".:")
			owner, name := byName[b.name[:cut]], b.name[cut+1:]
			switch {
			case owner == nil:
				s.addFunction(b)
			case name == "__index":
				owner.indexer = b
			case strings.HasPrefix(name, "__"):
				owner.metatable.RawSetString(name, s.function(b, 1))
			case b.name[cut] == ':':
				owner.methods[name] = s.function(b, 1)
			default:
				owner.fields[name] = b
			}
		}
	}
}

func (s *interpreter) addFunction(b *binding) {
	path, table := strings.Split(b.name, "."), s.lab
	for i, part := range path[1 : len(path)-1] {
		if table.RawGetString(part) == lua.LNil {
			table.RawSetString(part, s.namespace(strings.Join(path[:i+2], ".")))
		}
		table = table.RawGetString(part).(*lua.LTable)
	}
	table.RawSetString(path[len(path)-1], s.function(b, 0))
}

// namespace returns a table in which a misspelt name is an error, not nil.
func (s *interpreter) namespace(name string) *lua.LTable {
	table := s.NewTable()
	return s.strict(table, "name in "+name+":", func() []string { return stringKeys(table) })
}

type knownKeys struct {
	what  string
	names func() []string
}

// strict makes it an error to read a key of table that known does not list.
func (s *interpreter) strict(table *lua.LTable, what string, known func() []string) *lua.LTable {
	metatable := s.NewTable()
	metatable.RawSetString("__index", s.NewFunction(func(L *lua.LState) int {
		if key, isName := L.Get(2).(lua.LString); isName && !slices.Contains(known(), string(key)) {
			vm.Raise(L, param.Unknown(what, string(key), known()))
		}
		return 0
	}))
	table.Metatable = metatable
	s.strictTables[table] = knownKeys{what, known}
	return table
}

// function makes a binding callable. Its arguments follow the receivers.
func (s *interpreter) function(b *binding, receivers int) *lua.LFunction {
	function := s.NewFunction(func(L *lua.LState) int {
		if receivers == 0 {
			defer s.recordTime(b, time.Now())
		}
		return s.invoke(L, b, receivers)
	})
	s.bindings[function] = b
	return function
}

func (s *interpreter) recordTime(b *binding, start time.Time) {
	if spent := time.Since(start); spent > time.Millisecond {
		s.host.journal.addTime(b.name, spent)
	}
}

func (s *interpreter) newClass(c class) *members {
	m := &members{metatable: s.NewTable(), methods: map[string]*lua.LFunction{}, fields: map[string]*binding{}}
	m.metatable.RawSetString("__name", lua.LString(c.name))
	m.metatable.RawSetString("__tostring", s.NewFunction(func(L *lua.LState) int {
		L.Push(lua.LString(c.name + " with " + strings.Join(m.names(), ", ")))
		return 1
	}))
	m.metatable.RawSetString("__index", s.NewFunction(func(L *lua.LState) int {
		key, isName := L.Get(2).(lua.LString)
		switch name := string(key); {
		case !isName && m.indexer != nil:
			return s.invoke(L, m.indexer, 1)
		case m.methods[name] != nil:
			L.Push(m.methods[name])
		case m.fields[name] != nil:
			L.Push(s.field(L, m.fields[name]))
		default:
			vm.Raise(L, param.Unknown("member of "+c.name+":", L.Get(2).String(), m.names()))
		}
		return 1
	}))
	return m
}

func (m *members) names() []string {
	return append(slices.Sorted(maps.Keys(m.fields)), slices.Sorted(maps.Keys(m.methods))...)
}

// field keeps each list that it builds in the object's environment, so that
// reading fit.scores[i] in a loop stays linear.
func (s *interpreter) field(L *lua.LState, b *binding) lua.LValue {
	object := L.CheckUserData(1)
	if object.Env != nil && object.Env.RawGetString(b.name) != lua.LNil {
		return object.Env.RawGetString(b.name)
	}
	L.SetTop(1)
	if s.invoke(L, b, 1) == 0 {
		return lua.LNil
	}
	value := L.Get(-1)
	if value.Type() == lua.LTTable {
		if object.Env == nil {
			object.Env = L.CreateTable(0, 1)
		}
		object.Env.RawSetString(b.name, value)
	}
	return value
}

// wrap hands a pointer to a Go value of a declared class to Lua; nil stays nil.
func wrap[T any](s *interpreter, held T) lua.LValue {
	value := reflect.ValueOf(held)
	if !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return lua.LNil
	}
	return &lua.LUserData{Value: held, Metatable: s.classes[value.Type()].metatable}
}
