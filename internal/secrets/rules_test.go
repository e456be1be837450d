package secrets

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
)

// Rules compile at first use, so a broken one must be caught here and not in a running server.
func TestEveryRuleAndAllowlistCompiles(t *testing.T) {
	rules := newMasker(t).scanner.rules
	if len(rules) < 200 {
		t.Fatalf("only %d rules were loaded", len(rules))
	}
	for _, r := range rules {
		if p := r.pattern(); len(r.keywords) == 0 {
			t.Errorf("%s has no keyword, so it would never run", p.re)
		}
	}
	var file leakFile
	if err := toml.Unmarshal(gitleaksFile, &file); err != nil {
		t.Fatal(err)
	}
	for _, r := range file.Rules {
		for _, a := range append(r.Allowlists, &file.Allowlist) {
			if a.allows("§", "§") {
				t.Errorf("an allowlist of %s allows anything", r.ID)
			}
		}
	}
}

// FuzzMask checks that masking hides no substitution, and shell syntax only in quotes or escaped,
// and keeps JSON valid.
func FuzzMask(f *testing.F) {
	for _, seed := range []string{
		"PASSWORD='abc;rm x' curl -u a:bcd https://u:pw@h.example/" + githubToken, pemKey(2, "\n"), "--token Ab1cdefgh|sh",
		"the pw (old) is `a1b2c3`, it's\n**b**; tool user:add a b1 -u a -p 'Passw0rd;x' <<< $'abc123'",
		`echo "a;b1" | sudo -S zip -P '$x;y' <<< abc`, `{"command":"zip","args":["-P","a;b c"]}`,
		`{"password":"a\"b","k":["--api-key","abc",-1e5],"name":"X_PASS","value":"abc","pass":12345}`, "api_key = `" + random("k", 30) + "`",
	} {
		f.Add(seed)
	}
	s, err := NewScanner()
	if err != nil {
		f.Fatal(err)
	}
	m := s.Keyed([]byte("test key"))
	f.Fuzz(func(t *testing.T, text string) {
		sc := s.scan(text)
		if !sc.found && m.Mask(text) != text {
			t.Error("the text changed though nothing was found")
		}
		for _, mask := range sc.masks {
			hidden := text[mask.start:mask.end]
			if strings.Contains(sc.lower, "private key") {
				hidden = strings.NewReplacer("\r", "", "\n", "", `\r`, "", `\n`, "").Replace(hidden)
			}
			syntax := strings.ContainsAny(hidden, " \t;&|<>()") && !strings.ContainsAny(text[:mask.end], `'"\`)
			if syntax || strings.ContainsAny(hidden, "\r\n\x00`") || strings.Contains(hidden, "$(") || hidden[0] == '/' {
				t.Errorf("a mask hides %q", hidden)
			}
		}
		masked, found := m.MaskJSON([]byte(text))
		if text != "" && !json.Valid(masked) || json.Valid([]byte(text)) && !found && string(masked) != text {
			t.Errorf("MaskJSON = %s, %v", masked, found)
		}
		if _, _, omitted := m.Ends(text, 20); omitted != max(0, len([]rune(text))-40) {
			t.Errorf("Ends omitted %d", omitted)
		}
	})
}

func BenchmarkNewScanner(b *testing.B) {
	for b.Loop() {
		newMasker(b)
	}
}

func BenchmarkMaskJSON(b *testing.B) {
	m := newMasker(b)
	var all, short []string
	for _, r := range m.scanner.rules {
		all = append(all, r.keywords...)
		if word := r.keywords[0]; len(word) <= 6 {
			short = append(short, word)
		}
	}
	fill := func(unit string) string { return strings.Repeat(unit, 256<<10/len(unit)) }
	for _, c := range []struct{ name, text string }{
		{"call", "go test -run TestSessionExpires ./internal/gate/... && git commit -am 'Expire idle sessions after an hour' && git push origin expire-idle-sessions && gh pr create --fill --base main"},
		{"call with keywords", "curl -s https://api.example.com/v1/keys?page=2 -H \"Authorization: Bearer $TOKEN\" | jq '.items[] | select(.access == \"read\") | .key' | sort | uniq -c | sort -rn | head -20 > keys.txt"},
		{"256KiB prose", fill("They asked for the key to the garden, and then for a map of its paths. ")},
		{"256KiB every keyword", fill(strings.Join(all, "_"))},
		{"256KiB short keywords", fill(strings.Join(short, ""))},
		{"256KiB names", fill("key=token=secret=")},
		{"256KiB secrets", fill("api_key=" + random("k", 16) + " ")},
		{"256KiB commands", fill("curl mysql -u docker login ://a:b ")},
		{"256KiB programs", fill("mysql curl openssl ")},
		{"256KiB pipes", fill("echo a1 b2 | sudo -S passwd; ")},
		{"256KiB logins", fill("login user add -u bob -p abc123 ")},
		{"256KiB sentences", fill("the password of pw to pin is ")},
		{"256KiB numbered words", fill("web2024x the passw0rd ")},
		{"256KiB fields", fill("pass=a1b2c3d&")},
		{"256KiB markers", fill(pemBegin)},
	} {
		doc := []byte(`{"command":` + string(quoteJSON(c.text)) + `}`)
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				m.MaskJSON(doc)
			}
		})
	}
}
