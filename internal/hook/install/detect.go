package install

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"nod/auto"
	"nod/internal/lazy"
)

// checkNames are the targets and scripts that by convention build, test or lint.
var checkNames = []string{"build", "test", "lint", "check", "typecheck"}

// OfferedRules returns the allow rules that are offered for the project in dir: edits in the
// workspace, and the build, test and lint commands that its files show. No text from those files
// gets into a rule, and nothing in them is run.
func OfferedRules(dir string) []auto.Rule {
	rules := []auto.Rule{
		{Tool: "edit", Args: map[string]string{"path": "**"}, Action: "allow"},
		{Tool: "write", Args: map[string]string{"path": "**"}, Action: "allow"},
	}
	p := project(dir)
	for _, command := range slices.Concat(p.golang(), p.rust(), p.node(), p.python(), p.java(), p.make()) {
		rules = append(rules, auto.Rule{Tool: "shell", Command: command, Action: "allow"})
	}
	return rules
}

// project is a project's folder.
type project string

func (p project) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(filepath.Join(string(p), name))
		return err == nil
	})
}

// text joins files. One that cannot be read shows no command.
func (p project) text(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		if f, err := readFile(filepath.Join(string(p), name)); err == nil {
			all.WriteString(f.text + "\n")
		}
	}
	return all.String()
}

func prefixed(prefix string, commands ...string) (all []string) {
	for _, command := range commands {
		all = append(all, prefix+" "+command)
	}
	return all
}

func (p project) golang() (commands []string) {
	if p.has("go.mod", "go.work") {
		commands = prefixed("go", "build", "test", "vet")
	}
	if p.has(".golangci.yml", ".golangci.yaml", ".golangci.toml", ".golangci.json") {
		commands = append(commands, "golangci-lint run")
	}
	return commands
}

func (p project) rust() []string {
	if !p.has("Cargo.toml") {
		return nil
	}
	return prefixed("cargo", "build", "test", "check", "clippy")
}

func (p project) node() (commands []string) {
	var manifest struct{ Scripts map[string]any }
	if json.Unmarshal([]byte(p.text("package.json")), &manifest) != nil {
		return nil
	}
	manager := "npm"
	switch {
	case p.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case p.has("yarn.lock"):
		manager = "yarn"
	case p.has("bun.lock", "bun.lockb"):
		manager = "bun"
	}
	for _, name := range checkNames {
		if manifest.Scripts[name] == nil {
			continue
		}
		commands = append(commands, manager+" run "+name)
		if name == "test" || manager == "pnpm" || manager == "yarn" {
			commands = append(commands, manager+" "+name)
		}
	}
	return commands
}

func (p project) python() (commands []string) {
	declared := p.text("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt")
	uses := func(tool string, files ...string) bool {
		return p.has(files...) || regexp.MustCompile(`\b`+tool+`\b`).MatchString(declared)
	}
	var tools []string
	if uses("pytest", "pytest.ini", "conftest.py", "tests/conftest.py") {
		tools, commands = append(tools, "pytest"), []string{"python -m pytest", "python3 -m pytest"}
	}
	if uses("ruff", "ruff.toml", ".ruff.toml") {
		tools = append(tools, "ruff check")
	}
	if uses("mypy", "mypy.ini", ".mypy.ini") {
		tools = append(tools, "mypy")
	}
	switch {
	case p.has("uv.lock"):
		commands = append(commands, prefixed("uv run", tools...)...)
	case p.has("poetry.lock"):
		commands = append(commands, prefixed("poetry run", tools...)...)
	}
	return append(tools, commands...)
}

func (p project) java() (commands []string) {
	program := func(wrapper, plain string) string {
		if p.has(wrapper) {
			return "./" + wrapper
		}
		return plain
	}
	if p.has("pom.xml") {
		commands = prefixed(program("mvnw", "mvn"), "compile", "test", "verify")
	}
	if p.has("build.gradle", "build.gradle.kts") {
		commands = append(commands, prefixed(program("gradlew", "gradle"), "build", "test", "check")...)
	}
	return commands
}

var makeRule = lazy.Regexp(`(?m)^([^\s#:=][^\n#:=]*)::?(?:[^:=]|$)`)

func (p project) make() (commands []string) {
	var targets []string
	for _, rule := range makeRule().FindAllStringSubmatch(p.text("GNUmakefile", "makefile", "Makefile"), -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	for _, name := range checkNames {
		if slices.Contains(targets, name) {
			commands = append(commands, "make "+name)
		}
	}
	return commands
}
