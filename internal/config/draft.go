package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"
)

// Draft is a folder's two settings files, to be changed and checked before they are written.
type Draft struct {
	YAMLPath, DotenvPath string
	YAML, Dotenv         string // YAML starts empty, and Dotenv as what the file holds.

	from Source
}

// NewDraft starts from the folder from.Path, which need not exist. "" is the user's config folder.
func NewDraft(from Source) (*Draft, error) {
	d := &Draft{from: from}
	folder := cmp.Or(from.Path, d.loader().userConfigFolder())
	if folder == "" {
		return nil, errors.New("there is no home folder to keep settings in: name a folder with --config")
	}
	d.YAMLPath, d.DotenvPath = filepath.Join(folder, yamlName), filepath.Join(folder, dotenvName)
	var err error
	if present(d.DotenvPath) {
		if d.Dotenv, err = readText(d.DotenvPath); err == nil {
			_, err = parseDotenv(d.DotenvPath, d.Dotenv, d.loader().environ)
		}
	}
	return d, err
}

func (d *Draft) loader() *loader { return newLoader(d.from.Environ, d.from.Platforms) }

// spellings returns every name of a variable, such as TELEGRAM_BOT_TOKEN and NOD_TELEGRAM_BOT_TOKEN.
func (l *loader) spellings(name string) []string {
	if i := slices.IndexFunc(l.settings, func(s setting) bool { return s.alias == name }); i >= 0 {
		return []string{name, l.settings[i].variable()}
	}
	return []string{name}
}

// lines returns those of Dotenv that set a variable.
func (d *Draft) lines(name string) []variable {
	l := d.loader()
	all, _ := parseDotenv(d.DotenvPath, d.Dotenv, l.environ) // NewDraft has checked it.
	return slices.DeleteFunc(all, func(v variable) bool { return !slices.Contains(l.spellings(name), v.name) })
}

// Lookup returns a variable's value in the environment, and in Dotenv.
func (d *Draft) Lookup(name string) (inEnviron, inDotenv string) {
	l := d.loader()
	for _, spelling := range l.spellings(name) {
		if value := strings.TrimSpace(l.environ[spelling]); value != "" {
			inEnviron = value
		}
	}
	for _, v := range d.lines(name) {
		if value := strings.TrimSpace(v.value); value != "" {
			inDotenv = value
		}
	}
	return inEnviron, inDotenv
}

// SetToken puts a token in Dotenv, in the place of the old one. Every other line stays.
func (d *Draft) SetToken(name, value string) error {
	if err := token(&value)(value); err != nil {
		return errors.New(name + " " + err.Error())
	}
	if _, have := d.Lookup(name); have == value {
		return nil
	}
	if strings.ContainsAny(value, "$\\`#&;|<>()*?~") { // A shell may read the file too.
		value = "'" + value + "'"
	}
	if d.Dotenv != "" && !strings.HasSuffix(d.Dotenv, "\n") {
		d.Dotenv += "\n"
	}
	lines, old := strings.SplitAfter(d.Dotenv, "\n"), d.lines(name)
	at, export := len(lines)-1, ""
	for _, v := range old {
		if at = v.at.line - 1; strings.HasPrefix(strings.TrimSpace(lines[at]), "export ") {
			export = "export "
		}
		lines[at] = ""
	}
	lines[at] = export + name + "=" + value + "\n"
	d.Dotenv = strings.Join(lines, "")
	return nil
}

// Load reads the draft as the server would read the files.
func (d *Draft) Load() (Config, error) {
	l := d.loader()
	l.dir = filepath.Dir(d.YAMLPath)
	if err := l.applyYAML(d.YAMLPath, cmp.Or(d.YAML, "# None.")); err != nil {
		return Config{}, err
	}
	if err := l.applyDotenv(d.DotenvPath, d.Dotenv); err != nil {
		return Config{}, err
	}
	return l.finish()
}
