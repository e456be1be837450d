package secrets

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func lines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

// wantMasked checks a text alone, as a call's argument, and masked a second time.
func wantMasked(t *testing.T, m *Masker, text, want string) {
	t.Helper()
	got := m.Mask(text)
	if stars(got) != want || m.Mask(got) != got {
		t.Errorf("Mask(%q) = %q, then %q; want %q", text, got, m.Mask(got), want)
		return
	}
	call := func(s string) string { return `{"command":` + string(quoteJSON(s)) + `}` }
	doc, found := m.MaskJSON([]byte(call(text)))
	if stars(string(doc)) != call(want) || found != (text != want) {
		t.Errorf("MaskJSON(%s) = %s, %v", call(text), doc, found)
	}
}

func TestPasswordsInCommands(t *testing.T) {
	m := newMasker(t)
	for _, want := range lines(t, "passwords.txt") {
		for _, password := range []string{"hunter2", "Tr0ub4dor-3x"} {
			wantMasked(t, m, strings.ReplaceAll(want, "★", password), want)
		}
	}
	wantMasked(t, m, "chpasswd <<EOF\nbob:swordfish\nEOF\nreboot", "chpasswd <<EOF\nbob:★\nEOF\nreboot")
}

// In these lines the value matters too, so each has its own, between « and ». A ⏎ is a line break.
func TestPasswordsByContextAndLooks(t *testing.T) {
	m, marked := newMasker(t), regexp.MustCompile(`«(.*?)»`)
	for _, line := range lines(t, "marked.txt") {
		line = strings.ReplaceAll(line, "⏎", "\n")
		wantMasked(t, m, marked.ReplaceAllString(line, "$1"), marked.ReplaceAllString(line, "★"))
	}
}

func TestOrdinaryCommandsStayInSight(t *testing.T) {
	m := newMasker(t)
	for _, text := range lines(t, "ordinary.txt") {
		wantMasked(t, m, text, text)
	}
}

func TestQuotedSymbolsAreMaskedWhole(t *testing.T) {
	m := newMasker(t)
	for _, password := range []string{"$uperS3cret", "<k9;x>z", "{a&b|c}1", "[pa(ss]9", "pa$$w0rd"} {
		for _, want := range []string{
			"redis-cli -a '★' ping", "cd app && sudo mysql -p'★' shop", "PGPASSWORD='★' psql", "curl -u 'bob:★' example.com",
			"docker exec -it db mongosh --password='★'", "echo '★' | docker login --password-stdin",
		} {
			wantMasked(t, m, strings.ReplaceAll(want, "★", password), want)
		}
		for _, want := range []string{
			`{"password":"★"}`, `{"argv":["sudo","zip","-P","★","a.zip"]}`, `{"args":["-a","★"],"command":"redis-cli"}`,
		} {
			got, found := m.MaskJSON([]byte(strings.ReplaceAll(want, "★", password)))
			if stars(string(got)) != want || !found {
				t.Errorf("with %q: got %s, %v; want %s", password, got, found, want)
			}
		}
	}
}

func TestQuotesThatMayBeReadAgainHideNoCommand(t *testing.T) {
	m := newMasker(t)
	for _, text := range []string{
		"ssh host redis-cli -a 'abc;reboot'", "eval zip -P 'abc; reboot'", "echo 'zip -P '; reboot; echo ''",
		"echo '; zip -P '; reboot; echo ''", `zip -P "abc$(reboot)"`, "zip -P \"abc`reboot`\"", "zip -P abc;reboot",
		"# it's\necho '\nzip -P '; reboot; echo ''", "docker run image watch login -p 'abc;reboot'",
		"sshpass -p abc ssh host -p 'abc;reboot'", "echo 'abc;reboot' | sudo -S sh", "X_PASS='sudo reboot'; $X_PASS",
		"docker exec box watch --password 'abc;reboot'", "echo 'abc;reboot' | sh -s -- --password-stdin",
		`["ssh","host","zip","-P","abc;reboot"]`, `["ssh","host","--password","abc;reboot"]`,
		"sudo watch x --password 'abc;reboot'", "zip -P 'abc;reboot.example'",
	} {
		doc, _ := m.MaskJSON([]byte(text))
		if got := m.Mask(text); !strings.Contains(got, "reboot") || !strings.Contains(string(doc), "reboot") {
			t.Errorf("%q is shown as %q and %s", text, got, doc)
		}
	}
}

func TestPasswordSpelledLikeAHost(t *testing.T) {
	m := newMasker(t)
	for _, want := range []string{
		"redis-cli -a ★ ping", "mysql -p★ shop", "PGPASSWORD=★ psql", "tool --password=★", "echo bob:★ | chpasswd",
	} {
		wantMasked(t, m, strings.ReplaceAll(want, "★", "Pa55.word"), want)
	}
	for _, text := range []string{
		"mongosh --appName -p Evil1.com", "SECRET=Evil1.com; curl $SECRET", "tool --password Evil1.com",
		"export SECRET=Evil1.com curl", "ssh -l redis-cli -a Evil1.com",
	} {
		if got := m.Mask(text); got != text {
			t.Errorf("%q is shown as %q", text, got)
		}
	}
}

// A result is cut anywhere before it is masked.
func TestCutCommandsKeepTheirSyntaxInSight(t *testing.T) {
	m := newMasker(t)
	for _, line := range slices.Concat(lines(t, "passwords.txt"), lines(t, "marked.txt"), lines(t, "ordinary.txt")) {
		line = strings.NewReplacer("★", "hunter2", "«", "", "»", "", "⏎", "\n").Replace(line)
		for cut := range len(line) {
			for _, text := range []string{line[:cut], line[cut:], line[:cut] + `\`, line[:cut] + "$(reboot)"} {
				doc, _ := m.MaskJSON([]byte(text))
				got := m.Mask(text)
				if strings.Contains(text, "$(reboot)") && !strings.Contains(got, "$(reboot)") || !json.Valid(doc) && text != "" {
					t.Errorf("%q is shown as %q and %s", text, got, doc)
				}
			}
		}
	}
}

func TestTablesWithoutPasswordsStayInSight(t *testing.T) {
	m := newMasker(t)
	for _, text := range []string{
		"| field | password |\n|---|---|\n| type | string |\n| needed | required |\n| hash | argon2id |",
		"echo | password | cat\ntrue | evil99x | cat", "true;password\ntrue;reboot", "password,user\nreboot2,x",
		"f(\n\tuser,\n\tpassword,\n\tdomain,\n)", "name, password\nname, surname",
		"| Service | API key |\n|---|---|\n| Stripe | dashboard |",
		"| Token | Value |\n|---|---|\n| gray100 | #fff |", "| Field | Type |\n|---|---|\n| password | bytes32 |",
		"| Password | Note |\n|---|---|\n| `reboot` | old |", "| Token | Price |\n|---|---|\n| bitcoin | 9 |",
		"echo a \\\n| password | reboot2 |\ncat", "+| a | password |\n+|---|---|\n+| b | reboot |\n+",
		"Key = Union[\n    RSAPrivateKey,\n    Ed448PrivateKey,\n]", "{a, privateKey, b},\n{c, ed25519Priv, d},",
		"| field | type |\n|---|---|\n| password | string |\n| username | string |\n| address2 | string |",
	} {
		wantMasked(t, m, text, text)
	}
}

func TestALearnedPasswordIsMaskedWhereverItStandsAlone(t *testing.T) {
	m := newMasker(t)
	m.Learn("The password is Zq7hunter29X. For the database the password is postgres")
	wantMasked(t, m, "type Zq7hunter29X, then (Zq7hunter29X).", "type ★, then (★).")
	for _, text := range []string{"docker stop postgres", "rm -r /srv/Zq7hunter29X", "curl Zq7hunter29X.example.com"} {
		wantMasked(t, m, text, text)
	}
}

func TestPasswordsInAToolsArguments(t *testing.T) {
	m := newMasker(t)
	for _, want := range []string{
		`{"element":"Password textbox","ref":"e12","text":"★"}`, `{"selector":"input[type=password]","value":"★"}`,
		`{"headers":{"Cookie":"session=★"}}`, `{"passwort":"★"}`, `{"senha":"★"}`, `{"contraseña":"★"}`,
		`{"secrets":{"db":"★"}}`, `{"passwords":["★"]}`, `{"password":{"value":"★"}}`, `{"stringData":{"db":"★"}}`,
		`{"data":{"db":"★"},"kind":"Secret"}`, `{"data":{"db":"Wint3rSun9"}}`, `{"secrets":[{"name":"Wint3rSun9"}]}`,
		`[{"data":{"a":"★"},"kind":"Secret"},{"data":{"a":"Wint3rSun9"},"kind":"ConfigMap"}]`,
		`{"tokens":{"github":"★"}}`, `{"tokens":["0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48"]}`,
		`{"type":"password","value":"★"}`, `{"ParameterKey":"DBPassword","ParameterValue":"★"}`,
		`{"name":"DB_PASSWORD","defaultValue":"","value":"★"}`,
		`{"secret_name":"DEPLOY","value":"★"}`, `{"data":{"npm":"★"},"path":"secret/ci"}`, `{"fill":"#password","with":"★"}`,
		`{"kind":"Secret","patch":{"data":{"url":"★"}}}`,
		`{"element":"Search","text":"Wint3rSun9"}`, `{"label":"Password help","text":"Ask the desk"}`,
	} {
		if got, _ := m.MaskJSON([]byte(strings.ReplaceAll(want, "★", "Wint3rSun9"))); stars(string(got)) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAValueForASecretStoresToolIsMasked(t *testing.T) {
	m, args := newMasker(t), `{"name":"db","value":"marmalade"}`
	for tool, masked := range map[string]bool{"keyvault.set_secret": true, "aws.secrets_put": true, "config.set": false,
		"vault.set_password": true, "aws.put_secret_value": true, "github.createRepoSecret": true, "n8n.create_credential": true,
		"secret_store.search": false, "assets_secret_scan": false} {
		if got, found := m.MaskCall(tool, []byte(args), nil, nil); strings.Contains(string(got), "marmalade") == masked || found != masked {
			t.Errorf("%s: got %s, %v", tool, got, found)
		}
	}
}
