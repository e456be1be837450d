package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"nod/surfaces"
)

// Source says where settings come from.
type Source struct {
	Path    string   // The value of --config, a file or a folder; may be empty.
	Dir     string   // The current folder, absolute.
	Environ []string // As from os.Environ.

	Platforms []surfaces.Platform // Those that nod is built with.
}

type loader struct {
	Config
	dir      string
	environ  map[string]string
	settings []setting
	origins  map[string]place // Where each key was last set.

	dotenv    []variable
	serversAt []place
	openAIKey string
	tokensAt  []place
	ownersAt  []place
	rulesAt   []place
	groupsAt  map[string]place
}

// Load reads and checks the settings. It never changes the process's environment.
func Load(from Source) (Config, error) {
	l := newLoader(from.Environ, from.Platforms)
	l.dir = from.Dir
	yamlPath, dotenvPath, err := l.findFiles(from.Path)
	if err != nil {
		return Config{}, err
	}
	if err := l.readYAML(yamlPath); err != nil {
		return Config{}, err
	}
	if err := l.readDotenv(dotenvPath); err != nil {
		return Config{}, err
	}
	return l.finish()
}

// finish applies the environment, and checks the whole.
func (l *loader) finish() (Config, error) {
	var variables []variable
	for _, name := range slices.Sorted(maps.Keys(l.environ)) {
		variables = append(variables, variable{name: name, value: l.environ[name]})
	}
	if err := l.applyVariables(variables); err != nil {
		return Config{}, err
	}
	for _, step := range []func() error{
		l.resolveDataDir, l.resolveJudge, l.resolveAgent, l.resolveRedis,
		l.checkMode, l.checkPlatforms, l.checkOwners, l.checkTeam, l.checkTokens,
	} {
		if err := step(); err != nil {
			return Config{}, err
		}
	}
	l.Console = l.Console || len(l.Platforms()) == 0
	return l.Config, nil
}

func newLoader(environ []string, platforms []surfaces.Platform) *loader {
	l := &loader{Config: defaults(), environ: map[string]string{}, origins: map[string]place{}}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		l.environ[name] = value
	}
	for i := range platforms {
		l.AllPlatforms = append(l.AllPlatforms, Platform{Platform: &platforms[i]})
	}
	l.settings = l.table()
	return l
}

func (l *loader) warnf(format string, args ...any) {
	l.Warnings = append(l.Warnings, fmt.Sprintf(format, args...))
}

func (l *loader) readYAML(path string) error {
	if path == "" {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	l.Files = append(l.Files, path)
	return l.applyYAML(path, text)
}

func (l *loader) readDotenv(path string) error {
	if path == "" {
		return nil
	}
	text, err := readText(path)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		l.warnf("%s is empty", path)
		return nil
	}
	l.Files = append(l.Files, path)
	return l.applyDotenv(path, text)
}

func (l *loader) applyYAML(path, text string) error {
	root, err := parseYAML(path, text)
	switch {
	case err != nil:
		return err
	case root.kind == empty && !strings.Contains(text, "#"), strings.TrimSpace(text) == "":
		// As after a failed save or script, which must not take the rules away.
		return fmt.Errorf("%s is empty: put its settings back or, if you mean to have none, a comment", path)
	case root.kind == empty:
		return nil
	case root.kind != mapping:
		return root.at.errorf("expected settings written as key: value")
	}
	return l.applySection("", root)
}

// applySection applies the keys under prefix. A key may be nested, or written whole with dots.
func (l *loader) applySection(prefix string, section node) error {
	var keys []string
	for _, s := range l.settings {
		keys = append(keys, s.key)
	}
	for _, f := range section.fields {
		key := prefix + f.key
		inside := slices.IndexFunc(keys, func(k string) bool { return strings.HasPrefix(k, key+".") })
		var err error
		switch i := slices.Index(keys, key); {
		case i >= 0:
			if first, ok := l.origins[key]; ok {
				return f.at.errorf("%s was already set on line %d", key, first.line)
			}
			err = l.apply(l.settings[i], key, f.at, f.value)
		case inside < 0:
			err = unknownSetting(key, f, keys)
		case f.value.kind == mapping || f.value.kind == empty:
			err = l.applySection(key+".", f.value)
		default:
			err = f.at.errorf("%s must hold settings, such as %s, indented on the lines below it", key, keys[inside])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func unknownSetting(key string, f field, known []string) error {
	for _, k := range known {
		if section, _, nested := strings.Cut(k, "."); nested && f.value.kind == mapping {
			known = append(known, section)
		}
	}
	return f.at.errorf("%s", unknown("setting", key, known))
}

// apply sets s, which the user called name. An empty value sets nothing.
func (l *loader) apply(s setting, name string, at place, value node) error {
	text := strings.TrimSpace(value.text)
	if value.kind == empty || value.kind == scalar && text == "" {
		return nil
	}
	l.origins[s.key] = at
	var err error
	switch {
	case s.set != nil && value.kind != scalar:
		return at.errorf("%s must be a single value: put it in quotes if it holds a colon or brackets", name)
	case s.set != nil:
		if s.secret || s.url {
			l.keepSecret(text, s.url)
		}
		err = s.set(text)
	case s.add != nil && value.kind == list:
		for _, item := range value.items {
			if err := s.add(item); err != nil {
				return err
			}
		}
	case s.setWords != nil && value.kind != mapping:
		words, fault := value.words(name)
		if fault != nil {
			return fault
		}
		err = s.setWords(words)
	case s.addNamed != nil && value.kind == mapping:
		for _, item := range value.fields {
			if err := s.addNamed(item); err != nil {
				return err
			}
		}
	case s.addNamed != nil:
		return at.errorf("%s must be in %s, with each item's name as a key and no dashes", name, yamlName)
	default:
		return at.errorf("%s must be a list in %s, with a dash before each item", name, yamlName)
	}
	if err != nil {
		return at.errorf("%s %w", name, err)
	}
	return nil
}

func (l *loader) applyDotenv(path, text string) error {
	variables, err := parseDotenv(path, text, l.environ)
	if err != nil {
		return err
	}
	l.dotenv = variables
	return l.applyVariables(variables)
}

// applyVariables applies one layer of variables.
func (l *loader) applyVariables(variables []variable) error {
	byName := map[string]setting{
		openAIKeyVariable: {key: openAIKeyVariable, secret: true, set: anyText(&l.openAIKey)},
	}
	for _, s := range l.settings {
		byName[s.variable()] = s
		if s.alias != "" {
			byName[s.alias] = s
		}
	}
	seen := map[string]variable{}
	for _, v := range variables {
		s, known := byName[v.name]
		if !known {
			if err := l.stray(v, slices.Sorted(maps.Keys(byName))); err != nil {
				return err
			}
			continue
		}
		if v.fault != "" {
			return v.at.errorf("%s %s", v.name, v.fault)
		}
		if strings.TrimSpace(v.value) == "" {
			continue
		}
		switch first, again := seen[s.key]; {
		case again && first.name == v.name:
			return v.at.errorf("%s was already set on line %d", v.name, first.at.line)
		case again && first.value != v.value:
			return v.at.errorf("%s and %s are the same setting, with different values: keep one", first.name, v.name)
		}
		seen[s.key] = v
		if err := l.apply(s, v.name, v.at, node{at: v.at, kind: scalar, text: v.value}); err != nil {
			return err
		}
	}
	return nil
}

// stray deals with a variable that is no setting. It may be a mistake, or another program's.
func (l *loader) stray(v variable, known []string) error {
	inFile := v.at.file != ""
	_, edits := nearest(v.name, known)
	ours := strings.HasPrefix(strings.ToUpper(v.name), "NOD_") || inFile && edits == 0
	switch {
	case v.name == urlVariable && inFile:
		l.warnf("%s: %s has no effect here: clients read it from their own environment", v.at, v.name)
	case v.name == urlVariable:
	case ours && inFile:
		return v.at.errorf("%s", unknown("variable", v.name, known))
	case ours || inFile && edits <= 2:
		l.warnf("%s: %s", v.at, unknown("variable", v.name, known))
	}
	return nil
}
