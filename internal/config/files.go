package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"nod/internal/lazy"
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

// findFiles returns the paths of the two files, "" for one that is not there.
func (l *loader) findFiles(given string) (yamlPath, dotenvPath string, err error) {
	folders := []string{l.dir}
	if user := userFolder(l.environ, "XDG_CONFIG_HOME", ".config"); user != "" && user != l.dir {
		folders = append(folders, user)
	}
	l.addPlaces(folders...)
	if given != "" {
		given = absolute(given, l.dir)
		info, err := os.Stat(given)
		if err != nil {
			return "", "", fmt.Errorf("read --config: %w", err)
		}
		folders = []string{given}
		if !info.IsDir() {
			folders = []string{filepath.Dir(given)}
			l.Places = append(l.Places, given)
			if name := filepath.Base(given); strings.HasSuffix(name, dotenvName) || strings.HasPrefix(name, dotenvName) {
				dotenvPath = given
			} else {
				yamlPath = given
			}
		}
		l.addPlaces(folders...)
	}
	if yamlPath == "" {
		// Starting without the rules in a misnamed file would let calls run that they forbid.
		for _, folder := range folders {
			if misnamed := filepath.Join(folder, "nod.yml"); present(misnamed) && !present(filepath.Join(folder, yamlName)) {
				return "", "", fmt.Errorf("%s is not read: rename it to %s", misnamed, yamlName)
			}
		}
		yamlPath = l.first(folders, yamlName)
	}
	if dotenvPath == "" {
		if len(folders) > 1 && present(filepath.Join(folders[1], dotenvName)) && isAnotherPrograms(folders[0]) {
			folders = folders[1:]
		}
		dotenvPath = l.first(folders, dotenvName)
	}
	return yamlPath, dotenvPath, nil
}

var ownVariable = lazy.Regexp(`(?im)^\s*(export\s+)?(NOD_|(TELEGRAM|SLACK|DISCORD)_(BOT|APP)_TOKEN)`)

// isAnotherPrograms reports whether a folder has a .env with nothing that is only nod's, and no
// nod.yaml. Such a project must not hide the user's tokens.
func isAnotherPrograms(folder string) bool {
	text, err := readText(filepath.Join(folder, dotenvName))
	return err == nil && !ownVariable().MatchString(text) && !present(filepath.Join(folder, yamlName))
}

func (l *loader) addPlaces(folders ...string) {
	for _, folder := range folders {
		l.Places = append(l.Places, filepath.Join(folder, yamlName), filepath.Join(folder, dotenvName))
	}
}

// first looks for each file separately, so that some project's .env does not hide the user's rules.
func (l *loader) first(folders []string, name string) (found string) {
	for _, folder := range folders {
		switch path := filepath.Join(folder, name); {
		case !present(path):
		case found == "":
			found = path
		default:
			l.warnf("%s is not read, because %s comes first", path, found)
		}
	}
	return found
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
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if data, err = unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(data); err != nil {
			return "", place{file: path}.errorf("read as UTF-16: %w", err)
		}
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(data), "\ufeff"))
	for i, line := range strings.Split(text, "\n") {
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return "", place{file: path, line: i + 1}.errorf("this is not UTF-8 text: save the file as UTF-8")
		}
	}
	return text, nil
}
