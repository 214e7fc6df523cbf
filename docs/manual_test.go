package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/testenv"
)

var (
	fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	// A block that opens with a comment holding only a file name is that file.
	fileName = regexp.MustCompile(`\A(?:--|#) ([\w./-]+\.\w+)\n`)
	link     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob("*.md")
	texts := map[string]string{}
	for _, name := range append(names, "../README.md") {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		texts[name] = string(text)
	}
	return texts
}

// TestBlocksRun runs each page's sh and lua blocks in order, in a new folder
// that holds the sample data.
func TestBlocksRun(t *testing.T) {
	bash, bin := testenv.Program(t, "bash"), t.TempDir()
	if output, err := exec.Command("go", "build", "-o", bin, "../cmd/lrrlab").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	useOwnCache(t)
	for name, text := range pages(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			t.Parallel()
			reader := reader{t: t, bash: bash, folder: t.TempDir()}
			reader.env = append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "XDG_CONFIG_HOME="+t.TempDir())
			reader.run("lrrlab sample")
			for i, block := range fenced.FindAllStringSubmatch(text, -1) {
				reader.follow(i, block[1], block[2])
			}
		})
	}
}

// useOwnCache gives the commands a cache in which "lrrlab fetch dino" has run, if
// LRRLAB_DINO is set, and no address to download from.
func useOwnCache(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("LRRLAB_CACHE", folder)
	t.Setenv("HF_ENDPOINT", "offline:")
	if weights := os.Getenv("LRRLAB_DINO"); weights != "" {
		if err := os.CopyFS(filepath.Join(folder, "dino"), os.DirFS(weights)); err != nil {
			t.Fatal(err)
		}
	}
}

// A reader does what a page says.
type reader struct {
	t            *testing.T
	bash, folder string
	env          []string
}

// Commands for a clone are not run in the sample folder. The research data and
// Slurm are for the full checks.
var (
	needsClone = regexp.MustCompile(`(?m)^(\S+=\S+ )*(go |git |\.ci/|tools/|\S*bench/)`)
	needsDino  = regexp.MustCompile(`\bdino\b`)
	needsSlurm = regexp.MustCompile(`(?m)^sbatch `)
)

func (r reader) follow(i int, language, block string) {
	switch named := fileName.FindStringSubmatch(block); {
	case needsDino.MatchString(block) && os.Getenv("LRRLAB_DINO") == "":
	case named != nil:
		r.save(named[1], block)
	case language == "lua":
		script := fmt.Sprintf("block%d.lua", i+1)
		r.save(script, block)
		r.run("lrrlab run " + script)
	case language != "sh" || needsClone.MatchString(block) || needsSlurm.MatchString(block):
	case !strings.Contains(block, "LRRLAB_DATA") || testenv.IsFull() && os.Getenv("LRRLAB_DATA") != "":
		r.run(block)
	}
}

func (r reader) save(name, text string) {
	path := filepath.Join(r.folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

func (r reader) run(commands string) {
	shell := exec.Command(r.bash, "-euc", commands)
	shell.Dir, shell.Env = r.folder, r.env
	if output, err := shell.CombinedOutput(); err != nil {
		r.t.Fatalf("%s\n%v\n%s", commands, err, output)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for name, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			_, err := os.Stat(target)
			found := match[2] == ""
			contents, _ := os.ReadFile(target)
			for line := range strings.Lines(string(contents)) {
				heading := strings.TrimSpace(punctuation.ReplaceAllString(strings.ToLower(line), ""))
				found = found || strings.HasPrefix(line, "#") && strings.ReplaceAll(heading, " ", "-") == match[2]
			}
			if err != nil || !found {
				t.Errorf("%s: the link %s is broken", name, match[0])
			}
		}
	}
}
