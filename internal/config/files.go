package config

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	yamlName     = "nod.yaml"
	dotenvName   = ".env"
	maxFileBytes = 1 << 20
)

// place is where a setting was written. The zero value is the environment.
type place struct {
	file string
	line int
}

func (p place) String() string {
	switch {
	case p.file == "":
		return "environment"
	case p.line == 0:
		return p.file
	}
	return fmt.Sprintf("%s, line %d", p.file, p.line)
}

func (p place) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}

// userFolder is nod's folder under an XDG base folder, or "" for a user with no home.
func userFolder(environ map[string]string, xdg, underHome string) string {
	home := environ["HOME"]
	switch {
	case filepath.IsAbs(environ[xdg]):
		return filepath.Join(environ[xdg], "nod")
	case !filepath.IsAbs(home):
		return ""
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Application Support", "nod")
	}
	return filepath.Join(home, underHome, "nod")
}

func (l *loader) userConfigFolder() string {
	return userFolder(l.environ, "XDG_CONFIG_HOME", ".config")
}

// findFiles returns the paths of the two files, "" for one that is not there. It never takes one
// from the current folder, which may be a stranger's project or one that an agent writes to.
func (l *loader) findFiles(given string) (yamlPath, dotenvPath string, err error) {
	folder := l.userConfigFolder()
	l.addPlaces(folder)
	if given != "" {
		given = absolute(given, l.dir)
		info, err := os.Stat(given)
		if err != nil {
			return "", "", fmt.Errorf("read --config: %w", err)
		}
		switch name := strings.ToLower(filepath.Base(given)); {
		case info.IsDir():
			folder = given
		case strings.HasSuffix(name, dotenvName) || strings.HasPrefix(name, dotenvName):
			folder, dotenvPath = filepath.Dir(given), given
			l.Places = append(l.Places, given)
		default:
			folder, yamlPath = filepath.Dir(given), given
			l.Places = append(l.Places, given)
		}
		l.addPlaces(folder)
	}
	yamlPath = cmp.Or(yamlPath, fileIn(folder, yamlName))
	dotenvPath = cmp.Or(dotenvPath, fileIn(folder, dotenvName))

	// Starting without the rules in a misnamed file would let calls run that they forbid.
	misnames := []string{"nod.yml", "nod.yaml.txt"}
	if given == "" || dotenvPath == "" { // Beside a .env, these may be another program's.
		misnames = append(misnames, "config.yaml", "config.yml", "settings.yaml")
	}
	for _, name := range misnames {
		if misnamed := fileIn(folder, name); misnamed != "" && yamlPath == "" {
			return "", "", fmt.Errorf("%s is not read: rename it to %s", misnamed, yamlName)
		}
	}
	switch {
	case given == "":
		err = cmp.Or(l.checkUserFolder(folder, yamlPath), l.passOverCurrentFolder(yamlPath, dotenvPath))
	case yamlPath == "":
		l.Warnings = append(l.Warnings, fmt.Sprintf("%s holds no %s, so there are no rules", given, yamlName))
	}
	return yamlPath, dotenvPath, err
}

// checkUserFolder tells of settings that the user may believe to be in their folder.
func (l *loader) checkUserFolder(folder, yamlPath string) error {
	if folder == "" || yamlPath != "" {
		return nil
	}
	for _, link := range []string{folder, filepath.Dir(folder)} {
		if _, err := os.Stat(link); errors.Is(err, fs.ErrNotExist) && present(link) {
			return fmt.Errorf("%s is a link that leads nowhere: mend it, or remove it", link)
		}
	}
	usual := fileIn(filepath.Join(l.environ["HOME"], ".config", "nod"), yamlName)
	if !filepath.IsAbs(usual) {
		return nil
	}
	notRead := fmt.Sprintf("%s is not read, because your config folder is %s: move it, or pass --config", usual, folder)
	if !filepath.IsAbs(l.environ["XDG_CONFIG_HOME"]) {
		return errors.New(notRead)
	}
	l.NotRead = append(l.NotRead, notRead)
	return nil
}

// passOverCurrentFolder tells of files there that the user may believe to be in force.
func (l *loader) passOverCurrentFolder(yamlPath, dotenvPath string) error {
	advice := "if it is yours, pass --config ."
	if folder := l.userConfigFolder(); folder != "" {
		advice += " or move it to " + folder
	}
	const notRead = "%s is not read, because settings never come from the current folder: %s"
	if here := fileIn(l.dir, yamlName); here != "" && !sameFile(here, yamlPath) {
		if yamlPath == "" {
			return fmt.Errorf(notRead+"; if not, start nod in another folder, or write your own with nod init", here, advice)
		}
		l.NotRead = append(l.NotRead, fmt.Sprintf(notRead, here, advice))
	}
	if here := fileIn(l.dir, dotenvName); here != "" && !sameFile(here, dotenvPath) && l.looksLikeOurs(here) {
		l.NotRead = append(l.NotRead, fmt.Sprintf(notRead, here, advice))
	}
	l.Warnings = append(l.Warnings, l.NotRead...)
	return nil
}

// looksLikeOurs reports whether a .env names a setting of nod's, or a platform's token.
func (l *loader) looksLikeOurs(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // Reading a pipe could take for ever.
	}
	text, _ := readText(path)
	return slices.ContainsFunc(l.settings, func(s setting) bool {
		return strings.Contains(text, s.variable()) || s.secret && s.alias != "" && strings.Contains(text, s.alias)
	})
}

func (l *loader) addPlaces(folder string) {
	if folder != "" {
		l.Places = append(l.Places, filepath.Join(folder, yamlName), filepath.Join(folder, dotenvName))
	}
}

// fileIn returns the path of a file that is present, and otherwise "".
func fileIn(folder, name string) string {
	if path := filepath.Join(folder, name); folder != "" && present(path) {
		return path
	}
	return ""
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return a == b || errX == nil && errY == nil && os.SameFile(x, y)
}

// present is true also for a file that cannot be read, which must be reported and not skipped.
// A folder named .env is usually a Python environment.
func present(path string) bool {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return false
	}
	info, err := os.Stat(path)
	return err != nil || !info.IsDir() || filepath.Base(path) != dotenvName
}

func absolute(path, base string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// readText returns a file as UTF-8 with no byte-order mark, and with \n ending its lines.
func readText(path string) (string, error) {
	file, err := os.Open(filepath.Clean(path))
	if err != nil {
		return "", fmt.Errorf("read settings: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err := errors.Join(err, file.Close()); err != nil {
		return "", fmt.Errorf("read settings: %w", err)
	}
	if len(data) > maxFileBytes {
		return "", place{file: path}.errorf("the file is larger than 1 MiB")
	}
	data, _, err = transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), data)
	text, _, hasNUL := strings.Cut(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), "\x00")
	if err != nil || hasNUL {
		at := place{file: path, line: strings.Count(text, "\n") + 1}
		return "", at.errorf("this is not UTF-8 text: save the file as UTF-8")
	}
	return text, nil
}
