package vit

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
	"gonum.org/v1/gonum/floats"

	"github.com/lrrlab/lrrlab/internal/numeric/array"
	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
)

// tensors reads a safetensors file one tensor at a time, so that loading never
// holds the file beside the packed weights. After a failure, which err keeps,
// reads give nothing.
type tensors struct {
	data  *io.SectionReader
	infos map[string]*safetensors.TensorInfo
	err   error
}

var errDamaged = errors.New("it is cut short, or not a safetensors file")

func readTensors(file *io.SectionReader) (tensors, error) {
	const longestHeader = 1 << 24
	var length uint64
	if binary.Read(file, binary.LittleEndian, &length) != nil || length > longestHeader {
		return tensors{}, errDamaged
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(file, int64(length))).Decode(&header); err != nil {
		return tensors{}, fmt.Errorf("%w: %w", errDamaged, err)
	}
	start := 8 + int64(length)
	t := tensors{data: io.NewSectionReader(file, start, file.Size()-start), infos: map[string]*safetensors.TensorInfo{}}
	for name, info := range header.Tensors() {
		bytes := float64(info.DType.Size())
		for _, side := range info.Shape {
			bytes *= float64(side)
		}
		if from, to := float64(info.DataOffsets[0]), float64(info.DataOffsets[1]); to-from != bytes || to > float64(t.data.Size()) {
			return tensors{}, errDamaged
		}
		// A classifier's checkpoint puts the network's tensors under the model type.
		t.infos[strings.TrimPrefix(strings.TrimPrefix(name, "dinov2."), withRegisters+".")] = info
	}
	return t, nil
}

// side returns the length of one axis of a tensor, or 0 if there is none.
func (t *tensors) side(name string, axis int) int {
	if info := t.infos[name]; info != nil && axis < len(info.Shape) {
		return int(info.Shape[axis])
	}
	return 0
}

// storage gives the type in which each kind of tensor is read. A bfloat16 is
// the upper half of a float32.
var storage = map[safetensors.DType]array.Type{safetensors.F64: "f8", safetensors.F32: "f4", safetensors.F16: "f2", safetensors.BF16: "u2"}

// read returns a tensor's entries, which must have the given shape.
func (t *tensors) read(name string, shape ...int) []float32 {
	if t.err != nil {
		return nil
	}
	values, err := t.convert(t.infos[name], shape)
	if err != nil {
		t.err = fmt.Errorf("the tensor %s %w", name, err)
	}
	return values
}

func (t *tensors) convert(info *safetensors.TensorInfo, shape []int) ([]float32, error) {
	switch {
	case info == nil:
		return nil, errors.New("is missing")
	case storage[info.DType] == "":
		return nil, fmt.Errorf("holds %v, not floats", info.DType)
	case slices.Contains(shape, 0) || !slices.EqualFunc(info.Shape, shape, func(has uint64, wants int) bool { return has == uint64(wants) }):
		return nil, fmt.Errorf("has the shape %v, but config.json implies %v", info.Shape, shape)
	}
	from, bytes := int64(info.DataOffsets[0]), int64(info.DataOffsets[1]-info.DataOffsets[0])
	source := array.Packed{Bytes: io.NewSectionReader(t.data, from, bytes), Type: storage[info.DType]}
	values := make([]float32, bytes/int64(info.DType.Size()))
	buffer := make([]float64, min(len(values), 1<<13))
	for at := 0; at < len(values); at += len(buffer) {
		part := buffer[:min(len(buffer), len(values)-at)]
		if err := source.ReadAt(part, at); err != nil {
			return nil, fmt.Errorf("cannot be read: %w", err)
		}
		if info.DType == safetensors.BF16 {
			for i, bits := range part {
				part[i] = float64(math.Float32frombits(uint32(bits) << 16))
			}
		}
		if floats.Sum(part)*0 != 0 {
			return nil, errors.New("holds NaN or Inf")
		}
		kernel.Convert(values[at:at+len(part)], part)
	}
	return values, nil
}
