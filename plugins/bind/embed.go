package bind

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	lua "github.com/yuin/gopher-lua"

	"github.com/lrrlab/lrrlab/internal/format/npy"
	"github.com/lrrlab/lrrlab/internal/report/result"
	"github.com/lrrlab/lrrlab/internal/study/samples"
)

// A part holds one shard's features as float32, a sample after another. Parts sort as their shards do.
const partPrefix = "features-part-"

func embed(c *call) (lua.LValue, error) {
	t := self[*samples.Table](c)
	if !t.FromPictures {
		return nil, errors.New("only pictures are embedded: a matrix holds its features already")
	}
	from, to := c.host.shardOf(t.Total())
	chain, err := t.LearnChain(c.L.Context(), c.host.Registry.Features(), c.chain(1, "pixels"))
	c.check(err)
	c.noteChain(chain)
	var rows *result.Table
	err = c.writeFile(fmt.Sprintf("%s%09d", partPrefix, c.host.Shard.Index), func(w io.Writer) (err error) {
		rows, err = t.Embed(c.L.Context(), c.host.Registry.Features(), chain, from, to, func(values []float32) error {
			return binary.Write(w, binary.LittleEndian, values)
		})
		return err
	})
	return wrap(c.interpreter, rows), err
}

func writeEmbeddings(c *call) (lua.LValue, error) {
	t, err := samples.OfResults(object[*result.Table](c.arg(2)), nil)
	c.check(err)
	entries, err := os.ReadDir(c.host.Access.Out)
	c.check(err)
	var parts []string
	var size int64
	for _, entry := range entries {
		if isPart, _ := filepath.Match(partPrefix+"*", entry.Name()); isPart {
			info, err := entry.Info()
			c.check(err)
			parts, size = append(parts, filepath.Join(c.host.Access.Out, entry.Name())), size+info.Size()
		}
	}
	if size == 0 || t.Len() == 0 || size%int64(4*t.Len()) != 0 {
		return nil, errors.New("the rows are not those that Samples:embed gave")
	}
	texts, length := []npy.Field{{Name: "names", Text: t.Names()}}, int(size)/4/t.Len()
	if labels := t.Labels(); labels != nil {
		texts = append(texts, npy.Field{Name: "labels", Text: labels})
	}
	c.alsoReturn(lua.LNumber(length))
	return lua.LNumber(t.Len()), c.writeFile(c.arg(1).text(), func(w io.Writer) error {
		return npy.WriteArchive(w, t.Len(), length, texts, func(w io.Writer) error {
			for _, part := range parts {
				file, err := os.Open(part)
				if err != nil {
					return err
				}
				_, err = io.Copy(w, file)
				if err = errors.Join(err, file.Close(), os.Remove(part)); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
