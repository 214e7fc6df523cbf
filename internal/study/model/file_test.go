package model_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lrrlab/lrrlab/internal/study/model"
)

func written(t *testing.T, m *model.Model) string {
	t.Helper()
	var text strings.Builder
	if err := m.Write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func read(t *testing.T, text string) (*model.Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), model.File)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return model.Read(path)
}

func TestAModelSurvivesItsFileAndAnEditor(t *testing.T) {
	text := written(t, twoLines())
	m, err := read(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if again := written(t, m); again != text {
		t.Errorf("wrote %s\nand then %s", text, again)
	}
}

func TestFaultyFilesAreRefused(t *testing.T) {
	text := written(t, twoLines())
	for want, faulty := range map[string]string{
		"is damaged or is not": text[:len(text)/2],
		"upgrade lrrlab":       strings.Replace(text, `"format": 3`, `"format": 99`, 1),
		"do not fit together":  strings.Replace(text, `"length": 3`, `"length": 4`, 1),
	} {
		if _, err := read(t, faulty); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
