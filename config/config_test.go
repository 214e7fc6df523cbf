package config

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"

	"github.com/lrrlab/lrrlab/param"
)

var recipes = Recipes{
	"faces":         {{Name: "k", Type: param.Integer}, {Name: "outlier-label", Type: param.String}},
	"paper/figure3": {{Name: "trials", Type: param.Integer}},
}

// read loads a config file and returns its values for a recipe.
func read(t *testing.T, text, recipe string) (*Config, param.Values, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "lab.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	AddSettingFlags(flags)
	if err := flags.Parse([]string{"--config", path}); err != nil {
		t.Fatal(err)
	}
	c, err := Load(flags)
	if err == nil {
		err = c.CheckNames(Recipes{recipe: recipes[recipe]}, func() Recipes { return recipes })
	}
	if err != nil {
		return nil, nil, err
	}
	values, err := c.Params(recipe, recipes[recipe], flags)
	return c, values, err
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "seed = 4\ntrials = 2\n[faces]\nk = 38\noutlier-label = \"déchet\"\n[mine]\nanything = 1\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":       clean,
		"windows":     "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":      utf16,
		"underscores": strings.ReplaceAll(clean, "outlier-label", "Outlier_Label"),
		"quoted":      strings.ReplaceAll(clean, "38", `"38"`),
	} {
		c, values, err := read(t, text, "faces")
		if err != nil || c.Seed != 4 || values.Int("k") != 38 || values["outlier-label"] != "déchet" {
			t.Errorf("%s: got %v, %v", name, values, err)
		}
	}
}

func TestTheProjectsFileBeatsTheUsers(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Chdir(t.TempDir())
	folder, err := os.UserConfigDir()
	if err = errors.Join(err, os.MkdirAll(filepath.Join(folder, "lrrlab"), 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{"[faces]\nk = 1", "k = 2", "2"},
		{"k = 1", "[faces]\nk = 2", "2"},
		{"[faces]\nk = 1", "k = 2\n[faces]\nk = 3", "3"},
		{"k = 4\n[faces]\nk = 1", "seed = 2\n[cluster]\nk = 2", "1"},
	} {
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		if err := errors.Join(os.WriteFile(filepath.Join(folder, "lrrlab", fileName), []byte(c[0]), 0o666), os.WriteFile(fileName, []byte(c[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
		loaded, err := Load(flags)
		if err != nil {
			t.Fatal(err)
		}
		if values, err := loaded.Params("faces", recipes["faces"], flags); err != nil || values["k"] != c[2] {
			t.Errorf("the user's %q and the project's %q give %v, %v", c[0], c[1], values, err)
		}
	}
}

func TestNestedRecipesAndPluginLists(t *testing.T) {
	c, values, err := read(t, "plugins = ['my plugins', 'more']\nsave = ['npy', 'mat']\n[paper.figure3]\ntrials = 5", "paper/figure3")
	if err != nil || values["trials"] != "5" || !slices.Equal(c.Save, []string{"npy", "mat"}) {
		t.Fatalf("got %v, %v", values, err)
	}
	if len(c.Plugins) != 2 || !filepath.IsAbs(c.Plugins[0]) || filepath.Base(c.Plugins[0]) != "my plugins" {
		t.Errorf("plugins are %q, want two folders beside the file", c.Plugins)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"sed = 1":                     `did you mean "seed"`,
		"[faces]\noutlier-lable = 1":  `did you mean "outlier-label"`,
		"[facse]\nk = 1":              `did you mean "faces"`,
		"[faces]\nseed = 1":           "move it above",
		"[faces]\nk = 2.5":            "lab.toml: k must be a whole number",
		"shard = '1/2'":               "give --shard",
		"[faces]\nk = { of = 2 }":     "k of faces cannot be a table",
		"seed = 1\rk = 2":             `"seed = 1\rk = 2"`,
		"trust = true":                "give --trust",
		"\nout = \"C:\\data\"":        "lab.toml:2: cannot read",
		"out = \"C:\\new\\temp\"":     "single quotes",
		"[faces]\noutlier-label = no": `name = "text"`,
	} {
		if _, _, err := read(t, text, "faces"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestTildeIsTheHomeFolder(t *testing.T) {
	home, err := os.UserHomeDir()
	if err != nil {
		t.Skip(err)
	}
	c, _, err := read(t, "out = '~/results'\nplugins = ['~/mine']", "faces")
	if err != nil || c.Out != filepath.Join(home, "results") || c.Plugins[0] != filepath.Join(home, "mine") {
		t.Errorf("got %+v, %v", c, err)
	}
}
