package config

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/cast"
	"github.com/spf13/pflag"
	"github.com/spf13/viper"

	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

const fileName = "lrrlab.toml"

const backslashHint = `put a Windows path in single quotes, as 'C:\data'`

// An entry is one value of a config file.
type entry struct {
	text, file string
}

// readFiles reads the file that was named or else, if they exist, the user's
// and then the current folder's, whose values win.
func (c *Config) readFiles(flags *pflag.FlagSet) error {
	named, _ := flags.GetString("config")
	if named = cmp.Or(named, os.Getenv(variable("config"))); named != "" {
		if err := c.readFile(named); err != nil {
			return param.UsageError(err.Error())
		}
		return nil
	}
	paths := []string{fileName}
	if home, err := os.UserConfigDir(); err == nil {
		paths = slices.Insert(paths, 0, filepath.Join(home, "lrrlab", fileName))
	}
	for _, path := range paths {
		// Under sudo or in a container, the home folder may be another user's.
		if _, err := os.Stat(path); err != nil {
			continue
		}
		if err := c.readFile(path); err != nil {
			return err
		}
	}
	return nil
}

func (c *Config) readFile(path string) error {
	text, err := disk.ReadText(path)
	if err != nil {
		return err
	}
	file := viper.New()
	file.SetConfigType("toml")
	if err := file.ReadConfig(bytes.NewReader(text)); err != nil {
		return syntaxError(path, string(text), err)
	}
	// A value for all recipes also replaces an earlier file's value for one.
	for _, name := range file.AllKeys() {
		maps.DeleteFunc(c.stored, func(earlier string, _ entry) bool {
			return strings.HasSuffix(earlier, "/"+key("", name)) && !strings.Contains(name, ".")
		})
	}
	for _, name := range file.AllKeys() {
		items := []string{file.GetString(name)}
		if items[0] == "" {
			items = cast.ToStringSlice(file.Get(name))
		}
		if strings.ContainsFunc(strings.Join(items, ""), unicode.IsControl) {
			return param.Usagef("%s: %s holds a backslash escape: %s", path, name, backslashHint)
		}
		c.stored[key("", name)] = entry{text: joinItems(name, items, filepath.Dir(path)), file: path}
	}
	return nil
}

// joinItems writes a list as its flag takes it. Plugin folders are relative to
// the file that names them, so that they are found from anywhere.
func joinItems(name string, items []string, folder string) string {
	if name != "plugins" {
		return strings.Join(items, ",")
	}
	for i, item := range items {
		items[i] = within(folder, disk.FromHome(item))
	}
	return strings.Join(items, string(os.PathListSeparator))
}

func syntaxError(path, text string, err error) error {
	syntax, located := errors.AsType[*toml.DecodeError](err)
	if !located {
		return param.Usagef("%s: %v", path, errors.Unwrap(err))
	}
	row, _ := syntax.Position()
	line := strings.TrimSpace(strings.Split(text+"\n", "\n")[row-1])
	hint := `write name = 0.5, name = true or name = "text"`
	if strings.Contains(line, `\`) {
		hint = backslashHint
	}
	return param.Usagef("%s:%d: cannot read %#.80q (%s): %s", path, row, line, strings.TrimPrefix(syntax.Error(), "toml: "), hint)
}
