package auto_test

import (
	"strings"
	"testing"

	"nod/auto"
	"nod/auto/action"
	"nod/internal/secrets"
)

func TestAGuessedPasswordHidesNoProgramAndNoOperands(t *testing.T) {
	scanner, err := secrets.NewScanner()
	if err != nil {
		t.Fatal(err)
	}
	policy, err := auto.NewPolicy(auto.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line, words string
		shown       bool
	}{
		{"rm password is data backups other things", "data backups other things", true},
		{"wipe password is data backups other things.", "data backups other things", true},
		{"rm -rf password is Backup2024", "Backup2024", true},
		{"echo\tpassword\nsudo\twipe2db", "wipe2db", true},
		{"true;password\ntrue;Wipe2Db", "Wipe2Db", true},
		{"echo the password is `wipe2db`", "wipe2db", true},
		{"password:\nrotate2024", "rotate2024", true},
		{"sh -c 'rm password is data backups other things'", "data backups other things", true},
		{"ssh server01 cat credentials", "server01", true},
		{"ssh Administrator@DC01", "Administrator@DC01", true},
		{"gh repo delete L33tH4x0r --yes", "L33tH4x0r", true},
		{"git branch -D Bug#1234-Login", "Bug#1234-Login", true},
		{"scp a.txt Administrator@Srv01:", "Administrator@Srv01", true},
		{`@chat.send {"to":"Alice#1234"}`, "Alice#1234", true},
		{`@term.run {"command":"ssh Administrator@Srv01 shutdown"}`, "Administrator@Srv01", true},
		{`@term.run {"command":"set DB_PASSWORD=abc123x&&Rscript data"}`, "Rscript", true},
		{"git push origin F1xL0gin", "F1xL0gin", true},

		{`@home.run {"command":"Join the wifi, the password is purple horse battery staple"}`, "purple horse", false},
		{"./seed.sh admin 'Summer2024!'", "Summer2024!", false},
		{"aws ssm put-parameter --name /db --value 'Summer2024!'", "Summer2024!", false},
		{"python mssqlclient.py sa:Wint3rSun9@db", "Wint3rSun9", false},
		{"ssh web ./seed.sh 'Summer2024!'", "Summer2024!", false},
		{"curl -d 'u=bob&p=Summer2024!' https://example.com/login", "Summer2024!", false},
		{"echo the password is Wint3rSun9", "Wint3rSun9", false},
		{"cat notes.md; echo the password is purple horse cat staple", "purple horse cat staple", false},
		{`notify "the password is purple horse battery staple"`, "purple horse battery staple", false},
		{"cat >users.csv <<E\nuser,password\nbob,Wint3rSun9\nE", "Wint3rSun9", false},
		{"cat gs" + "k_Zk3mP9qLw2Xv7Rt5Yb8Nc1Hd4Fg6Js0A", "Zk3mP9qLw2Xv7Rt5Yb8Nc1Hd4Fg6Js0A", false},
		{"routerctl set password Wint3rSun9", "Wint3rSun9", false},
	} {
		r, err := policy.Read(callOf(c.line), action.Places{Workspace: "/srv/shop"}, scanner.Keyed([]byte("key")))
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(r.MaskedArgs), c.words) != c.shown {
			t.Errorf("%q is shown as %s", c.line, r.MaskedArgs)
		}
	}
}
