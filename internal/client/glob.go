package client

import (
	"os"
	"path"
	"strings"

	"nod/internal/lazy"
)

// maxListings bounds the folders that are read for one glob.
const maxListings = 10_000

// unsure is what shells and tools read in different ways, or what quotes may have made literal.
var unsure = lazy.Regexp(`[[{(].*[]})]|[[\\]`)

// mayMatch returns every path that some shell or tool could expand a glob to, and perhaps more.
// It keeps each .., which after a link is the parent of its target. all is false if it gave up.
func mayMatch(glob string) (paths []string, all bool) {
	listings := 0
	var walk func(folder string, parts []string)
	walk = func(folder string, parts []string) {
		if len(parts) == 0 {
			paths = append(paths, folder)
			return
		}
		pattern := unsure().ReplaceAllString(parts[0], "*")
		if !strings.ContainsAny(pattern, "*?") {
			walk(folder+"/"+parts[0], parts[1:])
			return
		}
		if listings++; listings > maxListings {
			return
		}
		deep := parts[0] == "**"
		if deep {
			walk(folder, parts[1:])
		}
		entries, _ := os.ReadDir(ExpandHome(folder) + "/") // What cannot be listed matches nothing.
		for _, entry := range entries {
			if deep && entry.IsDir() {
				walk(folder+"/"+entry.Name(), parts)
			} else if matches, _ := path.Match(pattern, entry.Name()); matches && (len(parts) == 1 || !entry.Type().IsRegular()) {
				walk(folder+"/"+entry.Name(), parts[1:])
			}
		}
	}
	parts := strings.Split(glob, "/")
	walk(parts[0], parts[1:])
	return paths, listings <= maxListings
}
