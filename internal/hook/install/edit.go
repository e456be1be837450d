package install

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"
)

// EditJSON lets edit change a JSON settings file that exists. Every byte outside the edit stays.
func EditJSON(path string, edit func(root *hujson.Object) error) error {
	f, err := readFile(path)
	if err != nil {
		return err
	}
	if f.info == nil {
		return fmt.Errorf("%s does not exist", path)
	}
	root, err := newDocument(f).root()
	if err != nil {
		return err
	}
	if err := edit(root.inner().(*hujson.Object)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	_, err = f.replace(strings.TrimSuffix(string(root.Pack()), "\n")) // The parser was given one more.
	return err
}
