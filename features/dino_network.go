package features

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/lrrlab/lrrlab/internal/numeric/kernel"
	"github.com/lrrlab/lrrlab/internal/numeric/vit"
	"github.com/lrrlab/lrrlab/internal/system/cache"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/weights"
	"github.com/lrrlab/lrrlab/param"
)

// fetchedHash is the hash of the network that "lrrlab fetch dino" downloads.
const fetchedHash = "ed2941223c59faf0"

// dinoNetwork is a loaded checkpoint, with the cache of its tokens.
type dinoNetwork struct {
	*vit.Network
	folder string
	store  *cache.Store
	// fingerprint is the tokens of a fixed picture.
	fingerprint []float32
}

func (d *dinoNetwork) shortHash() string { return d.Hash[:len(fetchedHash)] }

// openDino returns the network that the options model, weights and exact ask for.
func openDino(ctx context.Context, p param.Values) (*dinoNetwork, error) {
	folder, err := filepath.Abs(disk.FromHome(p["model"]))
	if !p.Has("model") {
		folder, err = weights.Dino.Folder()
	}
	if err != nil {
		return nil, err
	}
	store, err := cache.Open()
	if err != nil {
		return nil, err
	}
	exact := p.Bool("exact")
	network, err := dinoNetworks[exact].Get(folder, vit.Files, func() (*dinoNetwork, error) { return loadDino(ctx, folder, exact, store) })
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

// dinoNetworks holds the rounded networks and the exact ones.
var dinoNetworks = map[bool]*weights.Loaded[*dinoNetwork]{false: {}, true: {}}

func loadDino(ctx context.Context, folder string, exact bool, store *cache.Store) (d *dinoNetwork, err error) {
	d = &dinoNetwork{folder: folder, store: store}
	if d.Network, err = vit.Load(ctx, folder, exact); err != nil {
		return nil, err
	}
	// 9 patches need both the SIMD and the scalar loops.
	d.fingerprint, err = d.Class(ctx, vit.Picture{Across: 3, Down: 3, Planes: ramps(9 * d.Patch * d.Patch)}, d.Layers)
	return d, err
}

// ramps returns the three planes of a fixed picture.
func ramps(pixels int) [][]float32 {
	ramp := make([]float32, pixels)
	for i := range ramp {
		ramp[i] = float32(i) / float32(pixels)
	}
	return [][]float32{ramp, ramp, ramp}
}

// cachedTokens keys the cache by the very numbers that enter the network, so
// the key covers the file's contents and every step and option before it.
func (d *dinoNetwork) cachedTokens(ctx context.Context, picture vit.Picture, layers int, pool string) ([]float32, error) {
	key := cache.KeyOf(fmt.Sprintln(d.Hash, picture.Across, picture.Down, layers, pool), d.fingerprint, picture.Planes)
	return d.store.Get(key, func() ([]float32, error) {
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
