package features

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/vit"
	"github.com/lrrlab/lrrlab/internal/system/cache"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/param"
)

// fetchedHash is the hash of the network that "lrrlab fetch dino" downloads.
const fetchedHash = "ed2941223c59faf0"

// DinoFolder returns where the extractor dino looks for its default network.
func DinoFolder() (string, error) {
	folder, err := cache.Folder()
	return filepath.Join(folder, "dino"), err
}

// dinoNetwork is a loaded checkpoint, with the cache of its tokens.
type dinoNetwork struct {
	*vit.Network
	folder, version string
	store           *cache.Store
	// fingerprint is the tokens of a fixed picture. As part of a cache key, it
	// separates processors and programs that round differently.
	fingerprint []float32
}

func (d *dinoNetwork) shortHash() string { return d.Hash[:len(fetchedHash)] }

// openDino returns the network that the options model and weights ask for.
func openDino(ctx context.Context, p param.Values) (*dinoNetwork, error) {
	folder, err := filepath.Abs(disk.FromHome(p["model"]))
	if !p.Has("model") {
		folder, err = DinoFolder()
	}
	if err != nil {
		return nil, err
	}
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	network, err := loadDino(ctx, folder, store)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !p.Has("model") && !disk.Exists(filepath.Join(folder, "model.safetensors")):
		return nil, fmt.Errorf("the network's weights are not in %s: run \"lrrlab fetch dino\" once (88 MB)", folder)
	case !p.Has("model") && err != nil:
		return nil, fmt.Errorf("cannot load the network in %s (%w): if it is damaged, run \"lrrlab fetch dino\"", folder, err)
	case !p.Has("model") && network.shortHash() != fetchedHash:
		return nil, fmt.Errorf("the network in %s has been changed: run \"lrrlab fetch dino\"", folder)
	case err != nil:
		return nil, fmt.Errorf("cannot load %s as a DINOv2 checkpoint: %w", folder, err)
	case p.Has("weights") && p["weights"] != network.shortHash():
		return nil, fmt.Errorf("these features need the weights %s, but %s holds %s: use the same network, or fit again",
			p["weights"], folder, network.shortHash())
	}
	return network, nil
}

// networks holds the checkpoints that have been loaded, by folder.
var networks = struct {
	sync.Mutex
	loaded map[string]*dinoNetwork
}{loaded: map[string]*dinoNetwork{}}

// loadDino loads a checkpoint once, and again if its files change.
func loadDino(ctx context.Context, folder string, store *cache.Store) (d *dinoNetwork, err error) {
	var version string
	for _, name := range vit.Files {
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil {
			version += fmt.Sprintln(name, info.Size(), info.ModTime())
		}
	}
	networks.Lock()
	defer networks.Unlock()
	if d = networks.loaded[folder]; d != nil && d.version == version {
		return d, nil
	}
	d = &dinoNetwork{folder: folder, version: version, store: store}
	if d.Network, err = vit.Load(ctx, folder); err != nil {
		return nil, err
	}
	// 9 patches need both the SIMD and the scalar loops.
	ramp := make([]float32, 9*d.Patch*d.Patch)
	for i := range ramp {
		ramp[i] = float32(i) / float32(len(ramp))
	}
	if d.fingerprint, err = d.Class(ctx, vit.Picture{Across: 3, Down: 3, Planes: [][]float32{ramp, ramp, ramp}}, d.Layers); err != nil {
		return nil, err
	}
	networks.loaded[folder] = d
	return d, nil
}

// cachedTokens keys the cache by the very numbers that enter the network, so
// the key covers the file's contents and every step and option before it.
func (d *dinoNetwork) cachedTokens(ctx context.Context, picture vit.Picture, layers int, pool string) ([]float32, error) {
	hash := sha256.New()
	fmt.Fprintln(hash, d.Hash, picture.Across, picture.Down, layers, pool)
	var buffer []byte
	for _, values := range append([][]float32{d.fingerprint}, picture.Planes...) {
		for part := range slices.Chunk(values, 1<<12) {
			buffer, _ = binary.Append(buffer[:0], binary.LittleEndian, part) // Floats always encode.
			hash.Write(buffer)
		}
	}
	return d.store.Get(cache.Key(hash.Sum(nil)), func() ([]float32, error) {
		if pool == "class" {
			return d.Class(ctx, picture, layers)
		}
		tokens, err := d.Patches(ctx, picture, layers)
		if pool != "mean" || err != nil {
			return tokens, err
		}
		mean := make([]float32, d.Width)
		for token := range slices.Chunk(tokens, d.Width) {
			kernel.AddScaled(mean, mean, 1/float32(picture.Across*picture.Down), token)
		}
		return mean, nil
	})
}
