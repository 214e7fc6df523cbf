package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/lrrlab/lrrlab/param"
)

// AddSettingFlags declares --config and a flag for each setting.
func AddSettingFlags(flags *pflag.FlagSet) {
	AddFlags(flags, settingSpecs)
	AddText(flags, "config", "config `file` to read instead of "+fileName)
}

// AddFlags declares a flag for each spec. The flags hold text; the specs check it.
func AddFlags(flags *pflag.FlagSet, specs param.Specs) {
	for _, spec := range specs {
		// In pflag's help a pair of back quotes would name the value.
		flag := flags.VarPF(&textFlag{spec: spec}, spec.Name, "", strings.ReplaceAll(spec.Describe(), "`", "'"))
		if spec.Type == param.Boolean {
			flag.NoOptDefVal = "true"
		}
	}
}

type textFlag struct {
	spec   param.Spec
	values []string
}

func (f *textFlag) String() string { return strings.Join(f.values, "\n") }

func (f *textFlag) Set(text string) error {
	if slices.Contains(f.values, text) {
		return nil
	}
	if f.values != nil && !f.spec.Repeatable {
		return fmt.Errorf("it was already given as %q: give it once", f)
	}
	f.values = append(f.values, text)
	return nil
}

// AddText declares a flag of plain text that may be given once, and is no setting.
func AddText(flags *pflag.FlagSet, name, usage string) {
	flags.Var(&textFlag{spec: param.Spec{Type: param.String}}, name, usage)
}

// Type gives "boolfunc" for a switch, which pflag shows without a value and,
// unlike "bool", viper leaves as text.
func (f *textFlag) Type() string {
	if f.spec.Type == param.Boolean {
		return "boolfunc"
	}
	return string(f.spec.Type)
}

// JoinSwitches rewrites "--priors false" as "--priors=false", so that a switch
// takes a value when one follows and also works alone.
func JoinSwitches(flags *pflag.FlagSet, args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args) && args[i] != "--"; i++ {
		flag := flags.Lookup(strings.TrimPrefix(args[i], "--"))
		if flag == nil || flag.NoOptDefVal == "" || !strings.HasPrefix(args[i], "--") {
			continue
		}
		value, _, _ := strings.Cut(args[i+1], ",")
		if _, err := (param.Spec{Type: param.Boolean}).Parse(value); err == nil {
			args = slices.Replace(args, i, i+2, args[i]+"="+args[i+1])
		}
	}
	return args
}
