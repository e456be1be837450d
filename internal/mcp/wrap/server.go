package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"nod/internal/lazy"
)

// The proxy ignores its flag --was, in which wrap notes what unwrap could not tell otherwise.
const (
	wasArgs = "args"  // It had an empty list of arguments.
	wasKey  = "key:"  // The key of its URL.
	wasType = "type:" // Its type.
)

const urlVariable = "SERVER_URL"

// mayHoldSecret matches a URL with a login, a query, a variable or a long token.
var mayHoldSecret = lazy.Regexp(`[@?$]|/[^/.]{16,}(?:/|$)`)

var urlKeys = []string{"url", "httpUrl", "serverUrl"}

func (f File) wrap(s server) (string, error) {
	if err := s.checkKeys(); err != nil {
		return "", err
	}
	if line, wrapped := f.proxyLine(s); wrapped {
		command := &s.member("command").Value
		if _, err := os.Stat(text(*command)); err != nil && filepath.IsAbs(text(*command)) {
			command.Value = hujson.String(f.Binary) // nod has moved.
		}
		return fmt.Sprintf("already gated, as %s.*", line.flag("name")), nil
	}
	words := []string{"mcp", "--name", s.name}
	if f.DataDir != "" {
		words = append(words, "--data-dir", f.DataDir)
	}
	done := fmt.Sprintf("gated as %s.*", s.name)
	url := slices.IndexFunc(urlKeys, func(key string) bool { return s.text(key) != "" })
	switch {
	case url < 0 && s.text("command") != "":
		return done, f.wrapCommand(s, words)
	case url < 0 || s.member("command") != nil:
		return "", errors.New(`it needs either "command" or "url", as a text`)
	case s.child("headers").member("Authorization") == nil:
		done += fmt.Sprintf(". If it needs a login, run: nod mcp login %s --url ITS_URL", s.name)
	}
	return done, f.wrapURL(s, words, urlKeys[url])
}

func (f File) wrapCommand(s server, words []string) error {
	args := s.array("args")
	program, rest, _ := strings.Cut(s.text("command"), " ")
	switch {
	case args == nil && s.member("args") != nil:
		return errors.New(`"args" must be a list`)
	case rest != "" && !strings.ContainsAny(program, `/\$`):
		return errors.New(`"command" holds several words: move all but the first to "args"`)
	case args == nil:
		args = s.addArgs()
	case len(args.Elements) == 0:
		words = append(words, "--was", wasArgs)
	}
	for _, variable := range s.child("env").keys() {
		// Such as SLACK_BOT_TOKEN, which is the server's own if it is set here.
		if f.IsNods(variable) && !strings.HasPrefix(variable, "NOD_") {
			words = append(words, "--keep", variable)
		}
	}
	f.putInFront(s, args, append(words, "--"))
	return nil
}

// putInFront makes nod the command, and the old one an argument, as it is written.
func (f File) putInFront(s server, args *hujson.Array, words []string) {
	command := &s.member("command").Value
	prepend(args, append(literals(words), command.Value))
	command.Value = hujson.String(f.Binary)
}

// wrapURL moves the headers to variables, and the URL if it may hold a secret:
// anyone on the machine can read a command's arguments.
func (f File) wrapURL(s server, words []string, urlKey string) error {
	headers, isPrivate := s.child("headers"), mayHoldSecret().MatchString(s.text(urlKey))
	switch url := s.text(urlKey); {
	case strings.Contains(url, "://") && !strings.HasPrefix(strings.ToLower(url), "http"):
		return errors.New("nod speaks only HTTP to a URL")
	case s.member("headersHelper") != nil:
		return errors.New(`nod cannot run its "headersHelper"`)
	case s.member("args") != nil || (len(headers.keys()) > 0 || isPrivate) && s.member("env") != nil:
		return errors.New(`remove its "args" and "env", which mean nothing beside a URL`)
	}
	if urlKey != "url" {
		words = append(words, "--was", wasKey+urlKey)
	}
	if kind := s.text("type"); kind != "" {
		words = append(words, "--was", wasType+kind)
		s.member("type").Value.Value = hujson.String("stdio")
	}
	for _, header := range headers.keys() {
		variable := "HEADER_" + strings.ToUpper(strings.ReplaceAll(separators().ReplaceAllString(header, "_"), "-", "_"))
		words = append(words, "--header", header+"="+variable)
		headers.rename(header, variable)
		s.rename("headers", "env")
	}
	s.rename(urlKey, "command")
	flag := "--url"
	if isPrivate {
		if s.member("env") == nil {
			s.addAfter("command", "env", &hujson.Object{})
		}
		command := &s.member("command").Value
		s.child("env").addFirst(urlVariable, command.Value)
		flag, command.Value = "--url-from", hujson.String(urlVariable)
	}
	f.putInFront(s, s.addArgs(), append(words, flag))
	return nil
}

// proxyLine is the arguments of `nod mcp` in a server's entry.
type proxyLine struct {
	flags map[string][]string
	url   hujson.ValueTrimmed // As it is written.
	words int                 // Before the server's own command.
}

func (l proxyLine) flag(name string) string { return cmp.Or(l.flags[name]...) }

func (f File) proxyLine(s server) (line proxyLine, wrapped bool) {
	args, program := s.array("args"), s.text("command")
	isNod := program == f.Binary || nodsName().MatchString(filepath.Base(program))
	if !isNod || args == nil || len(args.Elements) == 0 || text(args.Elements[0]) != "mcp" {
		return line, false
	}
	line = proxyLine{flags: map[string][]string{}, words: 1}
	for line.words < len(args.Elements) && strings.HasPrefix(text(args.Elements[line.words]), "--") {
		name, value, hasValue := strings.Cut(text(args.Elements[line.words])[2:], "=")
		if line.words++; name == "" {
			break
		}
		written := hujson.ValueTrimmed(hujson.String(value))
		if !hasValue && name != "trusted" && line.words < len(args.Elements) {
			value, written = text(args.Elements[line.words]), args.Elements[line.words].Value
			line.words++
		}
		if line.flags[name] = append(line.flags[name], value); name == "url" {
			line.url = written
		} else if name == "url-from" {
			line.url = s.child("env").value(value).Value
		}
	}
	return line, line.flag("name") != ""
}

func (f File) unwrap(s server) (string, error) {
	line, wrapped := f.proxyLine(s)
	if !wrapped {
		return "was not gated", nil
	}
	if err := s.checkKeys(); err != nil {
		return "", err
	}
	if line.url != nil {
		return "no longer gated", s.unwrapURL(line)
	}
	args := s.array("args")
	if line.words == len(args.Elements) {
		return "", errors.New("its arguments name no server")
	}
	s.member("command").Value.Value = args.Elements[line.words].Value
	if dropFirst(args, line.words+1); len(args.Elements) == 0 && !slices.Contains(line.flags["was"], wasArgs) {
		s.remove("args")
	}
	return "no longer gated", nil
}

func (s server) unwrapURL(line proxyLine) error {
	env, headers := s.child("env"), map[string]string{}
	if variable := line.flag("url-from"); variable != "" {
		if env.remove(variable); len(env.Members) == 0 {
			s.remove("env")
		}
	}
	for _, pair := range line.flags["header"] {
		header, variable, _ := strings.Cut(pair, "=")
		if env.member(variable) == nil {
			return fmt.Errorf(`"env" does not hold the value of its header %q`, header)
		}
		headers[variable] = header
	}
	if len(headers) > 0 {
		for _, variable := range env.keys() {
			if header := headers[variable]; header != "" {
				env.rename(variable, header)
			} else {
				env.remove(variable) // It was for the proxy, and the server must not get it.
			}
		}
		s.rename("env", "headers")
	}
	urlKey := "url"
	for _, was := range line.flags["was"] {
		if key, ok := strings.CutPrefix(was, wasKey); ok {
			urlKey = key
		} else if kind, ok := strings.CutPrefix(was, wasType); ok && s.member("type") != nil {
			s.member("type").Value.Value = hujson.String(kind)
		}
	}
	s.remove("args")
	s.member("command").Value.Value = line.url
	s.rename("command", urlKey)
	return nil
}
