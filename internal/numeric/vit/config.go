package vit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Config is what the forward pass needs of a checkpoint's config.json and
// image processor.
type Config struct {
	Type       string  `json:"model_type"`
	Width      int     `json:"hidden_size"`
	Layers     int     `json:"num_hidden_layers"`
	Heads      int     `json:"num_attention_heads"`
	Patch      int     `json:"-"`
	Channels   int     `json:"num_channels"`
	Activation string  `json:"hidden_act"`
	SwiGLU     bool    `json:"use_swiglu_ffn"`
	QKVBias    bool    `json:"qkv_bias"`
	Epsilon    float64 `json:"layer_norm_eps"`
	// Mean and Deviation standardise each channel's values from 0 to 1.
	Mean, Deviation []float32 `json:"-"`
}

const (
	withRegisters = "dinov2_with_registers"
	largestSize   = 1 << 14
)

// numbers is a JSON number or list of numbers.
type numbers []float32

func (n *numbers) UnmarshalJSON(text []byte) error {
	if text[0] != '[' && string(text) != "null" {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]float32)(n))
}

// repeated repeats a single number, and leaves a list as it is.
func (n numbers) repeated(count int) []float32 {
	if len(n) == 1 {
		return slices.Repeat(n, count)
	}
	return n
}

func readConfig(folder string) (Config, error) {
	// The defaults are those of transformers' Dinov2Config, and ImageNet's colours.
	c := Config{
		Width: 768, Layers: 12, Heads: 12, Channels: 3, Activation: "gelu", QKVBias: true, Epsilon: 1e-6,
		Mean: []float32{0.485, 0.456, 0.406}, Deviation: []float32{0.229, 0.224, 0.225},
	}
	file := struct {
		*Config
		Patch numbers `json:"patch_size"`
	}{&c, numbers{14}}
	if err := readJSON(folder, "config.json", &file); err != nil {
		return c, err
	}
	patch := file.Patch.repeated(2)
	if len(patch) != 2 || patch[0] != patch[1] {
		return c, fmt.Errorf("config.json gives the patch_size %v, which is not a square", patch)
	}
	c.Patch = int(patch[0])
	if err := c.check(); err != nil {
		return c, err
	}
	return c, c.readProcessor(folder)
}

// processor is what an image processor of transformers does to pixel values from 0 to 255.
type processor struct {
	Type      string  `json:"image_processor_type"`
	Rescale   bool    `json:"do_rescale"`
	Factor    float64 `json:"rescale_factor"`
	Normalize bool    `json:"do_normalize"`
	Mean      numbers `json:"image_mean"`
	Deviation numbers `json:"image_std"`
	Offset    bool    `json:"rescale_offset"`
	Top       bool    `json:"include_top"`
	Flip      bool    `json:"do_flip_channel_order"`
}

// readProcessor sets Mean and Deviation by the checkpoint's image processor, if it has one.
// As in transformers, one that is nested in processor_config.json comes first.
func (c *Config) readProcessor(folder string) error {
	var outer struct {
		Nested *json.RawMessage `json:"image_processor"`
	}
	if err := readJSON(folder, "processor_config.json", &outer); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p := processor{Type: "BitImageProcessor", Rescale: true, Factor: 1.0 / 255, Normalize: true}
	if outer.Nested != nil {
		if err := json.Unmarshal(*outer.Nested, &p); err != nil {
			return fmt.Errorf("processor_config.json: %w", err)
		}
	} else if err := readJSON(folder, "preprocessor_config.json", &p); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if !p.Rescale {
		p.Factor = 1
	}
	if !p.Normalize {
		p.Mean, p.Deviation = numbers{0}, numbers{1}
	}
	// DINOv2's own processor falls back on CLIP's colours. Others have other defaults.
	own := strings.HasPrefix(p.Type, "Bit")
	if own && p.Mean == nil {
		p.Mean = numbers{0.48145466, 0.4578275, 0.40821073}
	}
	if own && p.Deviation == nil {
		p.Deviation = numbers{0.26862954, 0.26130258, 0.27577711}
	}
	c.Mean, c.Deviation = p.Mean.repeated(3), p.Deviation.repeated(3)
	switch {
	case p.Offset || p.Top || p.Flip:
		return errors.New("its image processor sets rescale_offset, include_top or do_flip_channel_order, which are not supported")
	case len(c.Mean) != 3 || len(c.Deviation) != 3 || slices.Min(c.Deviation) <= 0 || p.Factor <= 0:
		return errors.New("its image processor must give one or three numbers for image_mean and image_std; those of image_std, and rescale_factor, must be positive")
	}
	white := float32(255 * p.Factor)
	for i := range 3 {
		c.Mean[i] /= white
		c.Deviation[i] /= white
	}
	return nil
}

func readJSON[T any](folder, name string, into *T) error {
	text, err := disk.ReadText(filepath.Join(folder, name))
	if err == nil {
		err = json.Unmarshal(text, into)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s has an unexpected %s for %s", name, wrong.Value, strings.TrimPrefix(cmp.Or(wrong.Field, "its contents"), "Config."))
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
	}
	return nil
}
