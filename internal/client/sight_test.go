package client

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
)

func TestLinks(t *testing.T) {
	dir, outside := realTempDir(t), realTempDir(t)
	must(t, os.Mkdir(outside+"/deep", 0o700))
	must(t, os.WriteFile(dir+"/plain", nil, 0o600))
	must(t, os.MkdirAll(dir+"/a/b", 0o700))
	t.Setenv("HOME", dir)
	for link, target := range map[string]string{"a/b/far": outside, "out": outside + "/deep", "dangling": outside + "/new", "chain": "out", "loop": "loop"} {
		must(t, os.Symlink(target, dir+"/"+link))
	}
	out := map[string]string{dir + "/out": outside + "/deep"}
	for line, want := range map[string]map[string]string{
		"cat plain missing/file ../x loop -n ''": {},
		"ls out":                                 out,
		"ls " + Quote(dir+"/out/"):               out,
		"ls --dir=out":                           out,
		"sort -oout":                             out,
		"sh -c 'ls out'":                         out,
		"ls ou*":                                 out,
		"ls [!a]ut":                              out,
		"ls [[:alpha:]]ut":                       out,
		"cat o*/../plain":                        out,
		"cat a/**/f*":                            {dir + "/a/b/far": outside},
		"ls ~/out":                               {"~/out": outside + "/deep"},
		"ls $HOME/ou*":                           {"~/out": outside + "/deep"},
		"cat ~/plain":                            {},
		"ls 'ou*'":                               {},
		"touch chain/new/file":                   {dir + "/chain/new/file": outside + "/deep/new/file"},
		"echo > dangling":                        {dir + "/dangling": outside + "/new"},
		"cat out/../plain":                       out,
	} {
		if got := shellCall(dir, line).Links; !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", line, got, want)
		}
	}
}

func TestAbsentPaths(t *testing.T) {
	root := furnish(t, map[string]string{"old": "", "dangling": "->nowhere", "far/file": "", "far/deep/a": "", "out": "->far/deep"})
	for line, want := range map[string][]string{
		"echo > new":         {root + "/new"},
		"cd far && touch b":  {root + "/far/b"},
		"echo > old":         nil,
		"echo > dangling":    nil,
		"echo > out/../file": nil,
		"rm n*":              nil,
	} {
		if got := shellCall(root, line).Absent; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestWhatACardRestsOnMustNotChange(t *testing.T) {
	root := furnish(t, map[string]string{".git/HEAD": "ref: refs/heads/fix\n"})
	calls := map[string]Call{}
	for _, line := range []string{"echo > new", "git push", "mkdir -p new", "git status"} {
		calls[line] = shellCall(root, line)
	}
	must(t, os.WriteFile(root+"/new", nil, 0o600))
	must(t, os.WriteFile(root+"/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o600))
	for line, want := range map[string]bool{"echo > new": false, "git push": false, "mkdir -p new": true, "git status": true} {
		if same := maps.Equal(calls[line].Facts(), Look(calls[line]).Facts()); same != want {
			t.Errorf("%s still holds: %t", line, same)
		}
	}
}

func TestTooManyLinksAreGivenUpOn(t *testing.T) {
	files := map[string]string{}
	for i := range 300 {
		files[fmt.Sprint("bin/", i)], files[fmt.Sprint("plain/", i)] = "->/bin/sh", ""
	}
	for i := range 30 * 30 {
		files[fmt.Sprint("packages/", i/30, "/", i%30)] = fmt.Sprint("->../", i%30)
	}
	root := furnish(t, files)
	for line, want := range map[string]bool{"rm bin/*": true, "ls */*/*/*/*/*/*": true, "ls plain/* bin/1?": false} {
		if got := shellCall(root, line); got.Unchecked != want || len(got.Links) > maxReportedPaths {
			t.Errorf("%s: unchecked is %t, with %d links", line, got.Unchecked, len(got.Links))
		}
	}
}
