package heif

import (
	"bytes"
	"compress/gzip"
	"context"
	_ "embed"
	"image"
	"io"
	"slices"
	"sync"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
)

// These are the decoders of gen2brain/heic and gen2brain/avif: see licenses/README. Those
// packages are not imported, since without a build tag they load the system's libraries.
var (
	//go:embed heic.wasm.gz
	heicCode []byte
	//go:embed avif.wasm.gz
	avifCode []byte

	heicProgram = sync.OnceValues(func() (wazero.CompiledModule, error) { return compile(heicCode) })
	avifProgram = sync.OnceValues(func() (wazero.CompiledModule, error) { return compile(avifCode) })

	engine = sync.OnceValue(func() wazero.Runtime {
		r := wazero.NewRuntime(context.Background())
		wasi_snapshot_preview1.MustInstantiate(context.Background(), r)
		return r
	})
)

func compile(zipped []byte) (wazero.CompiledModule, error) {
	r, err := gzip.NewReader(bytes.NewReader(zipped))
	if err != nil {
		return nil, err
	}
	code, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	return engine().CompileModule(context.Background(), code)
}

// decoder is a fresh instance of a program, with no access to the system. After a
// failure, calls give 0.
type decoder struct {
	api.Module
	failed bool
}

func (d *decoder) call(name string, arguments ...uint64) uint64 {
	if d.failed {
		return 0
	}
	results, err := d.ExportedFunction(name).Call(context.Background(), arguments...)
	if d.failed = err != nil || results[0] == 0; d.failed {
		return 0
	}
	return uint64(uint32(results[0]))
}

// reserve makes room for a usual picture at once. Growing in steps would copy the whole memory at each.
func (d *decoder) reserve(size image.Point, bytesPerPixel int) {
	_, _ = d.ExportedFunction("free").Call(context.Background(), d.call("malloc", uint64(min(bytesPerPixel*size.X*size.Y, 1<<30))))
}

// store copies data into the decoder's memory, and returns its address.
func (d *decoder) store(data []byte) uint64 {
	at := d.call("malloc", uint64(len(data)))
	d.Memory().Write(uint32(at), data)
	return at
}

// numbers reads the four integers that a call has written.
func (d *decoder) numbers(at uint64) (values [4]int) {
	for i := range values {
		v, _ := d.Memory().ReadUint32Le(uint32(at) + uint32(4*i))
		values[i] = int(v)
	}
	return values
}

// pixels calls decode with a buffer as its last argument. A decoder may report success for a damaged
// file, so marks before and after the buffer's end check that it was filled exactly.
func (d *decoder) pixels(size int, arguments ...uint64) ([]byte, error) {
	mark := []byte("\x01\xfe\x03\xfc")
	at := d.call("malloc", uint64(size+len(mark)))
	d.Memory().Write(uint32(at)+uint32(size-len(mark)), slices.Repeat(mark, 2))
	d.call("decode", append(arguments, at)...)
	out, ok := d.Memory().Read(uint32(at), uint32(size+len(mark)))
	if d.failed || !ok || bytes.HasSuffix(out[:size], mark) || !bytes.HasSuffix(out, mark) {
		return nil, errCorrupt
	}
	return out[:size], nil
}
