package hook

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxEndBytes is how much of each end of a text is sent. It is far more than the server keeps, so
// that the server's mask and cut are the ones that show.
const maxEndBytes = 32 << 10

func ends(text string) string { return endsOf(text, maxEndBytes) }

func endsOf(text string, bytes int) string {
	if len(text) <= 2*bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes]+"\n…\n"+text[len(text)-bytes:], "")
}

// textsIn returns every string in a decoded JSON value, in a fixed order, but for those under the
// names in skip.
func textsIn(value any, skip ...string) (texts []string) {
	switch v := value.(type) {
	case string:
		if v != "" {
			texts = []string{v}
		}
	case []string:
		texts = v
	case []any:
		for _, inner := range v {
			texts = append(texts, textsIn(inner, skip...)...)
		}
	case object:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if !slices.Contains(skip, name) {
				texts = append(texts, textsIn(v[name], skip...)...)
			}
		}
	}
	return texts
}

// textOf returns what a result says. It leaves out what an agent keeps for its own display, which
// may be the whole of a file that the model never saw.
func textOf(result any) string {
	return strings.Join(textsIn(result, "originalFile", "returnDisplay", "base64"), "\n")
}

func digest(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:16])
}
