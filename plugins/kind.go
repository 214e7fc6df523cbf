package plugins

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/lrrlab/lrrlab/param"
)

// The origins of entries that come from no plugin folder.
const (
	BuiltIn = "built-in"
	Program = "program"
)

// Info describes an entry of any kind.
type Info struct {
	Kind, Name, Summary string
	Params              param.Specs
	// Origin is BuiltIn, Program, or the folder of a plugin.
	Origin string
}

// ChosenBy tells whether a recipe's parameter of that name takes entries of this kind.
func (i Info) ChosenBy(parameter string) bool {
	if parameter == "features" {
		return slices.Contains([]string{"filter", "extractor", "transform"}, i.Kind)
	}
	return parameter == i.Kind || parameter == i.Kind+"s" || parameter == "objects" && i.Kind == "finder"
}

// KindRegistry holds the entries of one kind, by name. Fill it before a run starts;
// after that it may be read from any goroutine.
type KindRegistry[T any] struct {
	kind     string
	describe func(T) Info
	// namespace, if set, are all the entries whose names a new one must avoid.
	namespace func() []Info
	entries   []T
	infos     []Info
}

var validName = regexp.MustCompile(`^[A-Za-z][\w-]*(/[\w-]+)*$`)

// Add registers an entry of the calling program.
func (s *KindRegistry[T]) Add(entry T) error { return s.AddFrom(Program, entry) }

// AddFrom registers an entry under its origin. A name that is taken stays with
// its first owner, so that a plugin never changes what a name means.
func (s *KindRegistry[T]) AddFrom(origin string, entry T) error {
	info := s.describe(entry)
	info.Kind, info.Origin = s.kind, origin
	if !validName.MatchString(info.Name) {
		return fmt.Errorf("%s name %q must start with a letter and hold only letters, digits, - and _", s.kind, info.Name)
	}
	taken := s.infos
	if s.namespace != nil {
		taken = s.namespace()
	}
	if i := slices.IndexFunc(taken, func(other Info) bool { return other.Name == info.Name }); i >= 0 {
		return fmt.Errorf("%s %q from %s clashes with the %s of that name (%s): rename it",
			s.kind, info.Name, origin, taken[i].Kind, taken[i].Origin)
	}
	s.entries, s.infos = append(s.entries, entry), append(s.infos, info)
	return nil
}

// All returns the entries in the order added.
func (s *KindRegistry[T]) All() []T { return slices.Clone(s.entries) }

// Infos describes the entries in the order added.
func (s *KindRegistry[T]) Infos() []Info { return slices.Clone(s.infos) }

// Names lists the entries in the order added.
func (s *KindRegistry[T]) Names() []string {
	names := make([]string, len(s.infos))
	for i, info := range s.infos {
		names[i] = info.Name
	}
	return names
}

// Find returns the entry of a name, or an error that suggests the right one.
func (s *KindRegistry[T]) Find(name string) (entry T, err error) {
	i := slices.Index(s.Names(), name)
	if i < 0 {
		return entry, param.Unknown(s.kind, name, s.Names())
	}
	return s.entries[i], nil
}

// Choose resolves text such as "ssc:lambda=20" to an entry and all of its
// options. Options in the text win over those given beside it.
func (s *KindRegistry[T]) Choose(text string, beside param.Values) (entry T, choice param.Choice, err error) {
	if choice, err = param.ParseChoice(text); err != nil {
		return entry, choice, err
	}
	if entry, err = s.Find(choice.Name); err != nil {
		return entry, choice, err
	}
	given := param.Values{}
	maps.Copy(given, beside)
	maps.Copy(given, choice.Options)
	if choice.Options, err = s.describe(entry).Params.Resolve(given); err != nil {
		return entry, choice, fmt.Errorf("%s %s: %w", s.kind, choice.Name, err)
	}
	return entry, choice, nil
}

func (s *KindRegistry[T]) addBuiltIns(entries ...T) {
	for _, entry := range entries {
		if err := s.AddFrom(BuiltIn, entry); err != nil {
			panic(err)
		}
	}
}
