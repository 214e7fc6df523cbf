// Package vit runs DINOv2's vision transformer (Oquab et al. 2024), from a
// checkpoint in the layout of Hugging Face's transformers.
package vit

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/memory"
	"github.com/lrrlab/lrrlab/internal/system/work"
)

type (
	matrix = kernel.Matrix[float32]
	packed = kernel.Packed[float32]
)

// Network is a loaded checkpoint. Several goroutines may use it at once.
type Network struct {
	Config
	// Hash is the SHA-256 of the Config and of model.safetensors, in hexadecimal.
	Hash string

	exact     bool
	embedding *kernel.Affine
	// prefix holds the class token, with its position added, and the registers.
	prefix    matrix
	positions positions
	layers    []layer
	// scale and shift are those of the last layer norm.
	scale, shift []float32
}

// layer is a transformer block. Each matrix has its bias as a last row, so its
// input needs a last column of ones. The layer norms' scales and shifts, the
// layer scales and the softmax's temperature are multiplied into the matrices.
type layer struct{ query, keyValue, output, expand, contract *kernel.Affine }

// Files are those of a checkpoint. The last two may be absent.
var Files = []string{"config.json", "model.safetensors", "preprocessor_config.json", "processor_config.json"}

// Load reads the checkpoint in a folder. Unless exact is set, the layers' maps may
// round their factors, as [kernel.Affine] says. The rest is in float32.
func Load(ctx context.Context, folder string, exact bool) (*Network, error) {
	config, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	n := &Network{Config: config, exact: exact, layers: make([]layer, config.Layers)}
	err = n.readWeights(ctx, filepath.Join(folder, "model.safetensors"))
	for _, other := range []string{"model.safetensors.index.json", "pytorch_model.bin.index.json", "pytorch_model.bin"} {
		if errors.Is(err, os.ErrNotExist) && disk.Exists(filepath.Join(folder, other)) {
			return nil, fmt.Errorf(`its weights are in shards or a pickle (%s): save them as one model.safetensors, with save_pretrained(folder, max_shard_size="100GB")`, other)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("model.safetensors: %w", disk.Cause(err))
	}
	return n, nil
}

func (n *Network) readWeights(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	whole := func() *io.SectionReader { return io.NewSectionReader(file, 0, info.Size()) }
	t, err := readTensors(whole())
	if err != nil {
		return err
	}
	var bytes float64
	for _, info := range t.infos {
		bytes += 4 * float64((info.DataOffsets[1]-info.DataOffsets[0])/info.DType.Size())
	}
	if err := memory.Check(bytes, "the network", "choose a smaller one"); err != nil {
		return err
	}
	if err := n.readEnds(t); err != nil {
		return err
	}
	return work.Each(ctx, 1+n.Layers, func(i int) error {
		if i > 0 {
			return n.readLayer(t, i-1)
		}
		hash := sha256.New()
		fmt.Fprintln(hash, n.Type, n.Width, n.Layers, n.Heads, n.Patch, n.SwiGLU, n.QKVBias, n.Epsilon, n.Mean, n.Deviation)
		_, err := io.Copy(hash, whole())
		n.Hash = fmt.Sprintf("%x", hash.Sum(nil))
		return err
	})
}

// readEnds reads what comes before and after the layers.
func (n *Network) readEnds(t tensors) error {
	const positionsName, registersName = "embeddings.position_embeddings", "embeddings.register_tokens"
	places := t.side(positionsName, 1)
	prefix, positions := t.read("embeddings.cls_token", 1, 1, n.Width), t.read(positionsName, 1, places, n.Width)
	if registers := t.side(registersName, 1); registers > 0 {
		prefix = append(prefix, t.read(registersName, 1, registers, n.Width)...)
	}
	embedding := t.linear("embeddings.patch_embeddings.projection", true, n.Width, n.Channels, n.Patch, n.Patch)
	n.scale, n.shift = t.read("layernorm.weight", n.Width), t.read("layernorm.bias", n.Width)
	if t.err != nil {
		return t.err
	}
	side := int(math.Sqrt(float64(places - 1)))
	if side == 0 || side*side != places-1 {
		return errors.New("its position embeddings are not those of a square picture")
	}
	kernel.AddScaled(prefix[:n.Width], prefix, 1, positions)
	n.prefix = rowsOf(prefix, n.Width)
	n.positions.trained, n.positions.side, n.positions.antialias = rowsOf(positions[n.Width:], n.Width), side, n.Type == withRegisters
	// Rounding the pixels would lose the faint detail of flat patches, and triple the tokens' error.
	n.embedding = kernel.NewAffine(embedding, true)
	return nil
}

func rowsOf(data []float32, width int) matrix {
	return matrix{Rows: len(data) / width, Cols: width, Stride: width, Data: data}
}

func (n *Network) readLayer(t tensors, index int) error {
	in := func(name string) string { return fmt.Sprintf("encoder.layer.%d.%s", index, name) }
	attention := func(name string) matrix {
		return t.linear(in("attention.attention."+name), n.QKVBias, n.Width, n.Width)
	}
	vector := func(name string) []float32 { return t.read(in(name), n.Width) }
	first, second, gates := in("mlp.fc1"), in("mlp.fc2"), 1
	if n.SwiGLU {
		first, second, gates = in("mlp.weights_in"), in("mlp.weights_out"), 2
	}
	hidden := t.side(second+".weight", 1)
	query, key, value := attention("query"), attention("key"), attention("value")
	output := t.linear(in("attention.output.dense"), true, n.Width, n.Width)
	expand, contract := t.linear(first, true, gates*hidden, n.Width), t.linear(second, true, n.Width, hidden)
	scale1, shift1, scale2, shift2 := vector("norm1.weight"), vector("norm1.bias"), vector("norm2.weight"), vector("norm2.bias")
	gain1, gain2 := vector("layer_scale1.lambda1"), vector("layer_scale2.lambda1")
	if t.err != nil {
		return t.err
	}
	temperature := float32(math.Log2E / math.Sqrt(float64(n.Width/n.Heads)))
	l := &n.layers[index]
	l.query = kernel.NewAffine(scaleOutputs(scaleInputs(query, scale1, shift1), slices.Repeat([]float32{temperature}, n.Width)), n.exact)
	l.keyValue = kernel.NewAffine(scaleInputs(rowsOf(slices.Concat(key.Data, value.Data), key.Cols), scale1, shift1), n.exact)
	l.output = kernel.NewAffine(scaleOutputs(output, gain1), n.exact)
	l.expand = kernel.NewAffine(scaleInputs(expand, scale2, shift2), n.exact)
	l.contract = kernel.NewAffine(scaleOutputs(contract, gain2), n.exact)
	return nil
}

// linear reads a linear map as a row for each output: its weights, then its bias.
func (t *tensors) linear(name string, biased bool, shape ...int) matrix {
	weights, outputs := t.read(name+".weight", shape...), shape[0]
	var bias []float32
	if biased {
		bias = t.read(name+".bias", outputs)
	}
	if t.err != nil {
		return matrix{}
	}
	inputs := len(weights) / outputs
	m := kernel.NewMatrix[float32](outputs, inputs+1)
	for i := range outputs {
		copy(m.Row(i), weights[i*inputs:][:inputs])
	}
	for i, v := range bias {
		m.Row(i)[inputs] = v
	}
	return m
}

// scaleInputs changes a linear map of x into the same map of scale·x + shift.
func scaleInputs(m matrix, scale, shift []float32) matrix {
	for i := range m.Rows {
		weights := m.Row(i)[:m.Cols-1]
		m.Row(i)[m.Cols-1] += float32(kernel.Dot(weights, shift))
		kernel.Multiply(weights, weights, scale)
	}
	return m
}

// scaleOutputs multiplies each output of a linear map by its gain.
func scaleOutputs(m matrix, gains []float32) matrix {
	for i, gain := range gains {
		kernel.Scale(m.Row(i), gain, m.Row(i))
	}
	return m
}
