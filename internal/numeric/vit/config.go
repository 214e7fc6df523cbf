package vit

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Config is what the forward pass needs of a checkpoint's config.json and
// preprocessor_config.json.
type Config struct {
	Type       string  `json:"model_type"`
	Width      int     `json:"hidden_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Patch      int     `json:"patch_size"`
	Channels   int     `json:"num_channels"`
	Activation string  `json:"hidden_act"`
	SwiGLU     bool    `json:"use_swiglu_ffn"`
	QKVBias    bool    `json:"qkv_bias"`
	Epsilon    float64 `json:"layer_norm_eps"`
	// Mean and Deviation standardise each channel's values from 0 to 1.
	Mean      []float32 `json:"image_mean"`
	Deviation []float32 `json:"image_std"`
}

const (
	withRegisters = "dinov2_with_registers"
	largestSize   = 1 << 14
)

func readConfig(folder string) (Config, error) {
	// The defaults are those of transformers' Dinov2Config, and ImageNet's colours.
	c := Config{
		Width: 768, Layers: 12, Heads: 12, Patch: 14, Channels: 3, Activation: "gelu", QKVBias: true, Epsilon: 1e-6,
		Mean: []float32{0.485, 0.456, 0.406}, Deviation: []float32{0.229, 0.224, 0.225},
	}
	if err := readJSON(folder, "config.json", &c); err != nil {
		return c, err
	}
	colours := struct {
		Mean      *[]float32 `json:"image_mean"`
		Deviation *[]float32 `json:"image_std"`
		Normalize bool       `json:"do_normalize"`
	}{&c.Mean, &c.Deviation, true}
	if err := readJSON(folder, "preprocessor_config.json", &colours); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	if !colours.Normalize {
		c.Mean, c.Deviation = []float32{0, 0, 0}, []float32{1, 1, 1}
	}
	return c, c.check()
}

func readJSON[T any](folder, name string, into *T) error {
	text, err := disk.ReadText(filepath.Join(folder, name))
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, disk.Cause(err))
	}
	return nil
}

func (c Config) check() error {
	switch {
	case c.Type != "dinov2" && c.Type != withRegisters:
		return fmt.Errorf("config.json gives the model_type %q, not dinov2 or %s", c.Type, withRegisters)
	case c.Activation != "gelu" && !c.SwiGLU:
		return fmt.Errorf("config.json gives the hidden_act %q, not gelu", c.Activation)
	case c.Channels != 3:
		return fmt.Errorf("config.json gives %d for num_channels, not 3", c.Channels)
	case min(c.Width, c.Layers, c.Heads, c.Patch) < 1 || max(c.Width, c.Layers, c.Patch) > largestSize || c.Width%c.Heads != 0 || c.Epsilon <= 0:
		return errors.New("config.json gives impossible sizes")
	case len(c.Mean) != 3 || len(c.Deviation) != 3 || min(c.Deviation[0], c.Deviation[1], c.Deviation[2]) <= 0:
		return errors.New("preprocessor_config.json must give three numbers for image_mean, and three positive ones for image_std")
	}
	return nil
}
