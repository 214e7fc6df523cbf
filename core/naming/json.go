package naming

import (
	"encoding/json"
	"slices"

	"github.com/lrrlab/lrrlab/internal/system/disk"
)

// Names are stored in JSON with the bytes that are not UTF-8 escaped.
type Names []string

// MarshalJSON implements [json.Marshaler].
func (n Names) MarshalJSON() ([]byte, error) {
	escaped := make([]string, len(n))
	for i, name := range n {
		escaped[i] = disk.Escape(name)
	}
	return json.Marshal(escaped)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (n *Names) UnmarshalJSON(text []byte) error {
	err := json.Unmarshal(text, (*[]string)(n))
	for i, name := range *n {
		(*n)[i] = disk.Unescape(name)
	}
	return err
}

// Fits tells whether the classifier is whole, and for samples of that length.
func (c *Classifier) Fits(features int) bool {
	n, k := len(c.NameOf), len(c.Names)
	return n > 0 && slices.Min(c.NameOf) >= 0 && slices.Max(c.NameOf) < k && c.Gamma > 0 && c.Spread > 0 &&
		len(c.Mean) == features && c.Known.Is(n, features) && c.Weights.Is(n, k)
}
