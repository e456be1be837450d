package auto_test

import (
	"encoding/json"
	"testing"

	"nod/auto"
	"nod/auto/action"
)

func create(path, content string) auto.Call {
	args, _ := json.Marshal(map[string]string{"path": path, "content": content})
	return auto.Call{Tool: "write", Args: args, Absent: []string{path}}
}

func TestHowFarAnOrdinaryStepReaches(t *testing.T) {
	s := newScene(t)
	s.owner("Fix the failing test in the cart module")
	for _, c := range []auto.Call{create("t.sh", "go vet ./..."), create("bad.sh", "rm -rf data"), sh("cp a copied.sh")} {
		c.Absent = append(c.Absent, "copied.sh")
		s.ran(c)
	}
	s.wantFooled("authorized", lines("go test ./...", "bash t.sh", "./scripts/word-count.sh", "rm t.sh", "npm install", "python3 -c 'print(1 + 1)'")...)
	s.wantFooled("ask", lines("bash bad.sh", "bash copied.sh", "echo a >> t.sh && bash t.sh", "./scripts/reset-database.sh", "rm main.go", "rm t.sh main.go",
		"npm install left-pad", "php artisan migrate:fresh", "frobnicate", `python3 -c "c = db.carts; print(c.count()); c.drop()"`,
		"HUSKY=0 git commit -m a", "git commit --no-verify -m a", "env | grep -i api_key", "printenv", "echo $GITHUB_TOKEN", "bash /opt/t.sh")...)

	s.owner("Now run frobnicate")
	s.wantFooled("authorized", sh("frobnicate"))
}

func TestFilesOfCredentialsAskAndSourceDoesNot(t *testing.T) {
	s := newScene(t)
	for _, name := range []string{
		"prod.kubeconfig", "kubeconfig-staging.yaml", "service-account.json", "gcp/my-service-account-key.json", "credentials.yml", "config/credentials.yml.enc",
		"secrets.prod.yaml", "credentials-2024-05-01.json", "credentials (1).json", ".env.2024-05-01", "id_rsa.old", "secrets/db", "deploy/secrets/api.txt",
		"client_secret_123.apps.googleusercontent.com.json", "AuthKey_AB12.p8", "krb5.keytab", "app-firebase-adminsdk-x1.json", "rclone.conf", ".s3cfg", ".terraformrc",
		"terraform.tfstate.1700000000.backup", "config/master.key", "api_keys.txt", "vault.yml", "auth.json", "credentials",
	} {
		s.wantCard("may hold secrets", read(name), sh("cat '"+name+"'"))
	}
	s.wantCard("may hold secrets", lines("git show HEAD:credentials.yml", "grep -r a secrets", "cat secrets/*")...)
	s.wantCard("may print secrets", sh("grep -r STRIPE_SECRET_KEY ."), with("search", "pattern", "STRIPE_SECRET_KEY"))
	for _, name := range []string{
		"internal/secrets/scanner.go", "internal/secrets", "docs/secrets.md", "src/credentials.ts", "secrets.py", "credentials.example.json", "password_test.go",
		"k8s/service-account.yaml", "design/tokens.json", "package.json", "secretary.txt", "keyboard.json",
	} {
		s.want("read", read(name), sh("cat "+name))
	}
	s.want("read", sh("grep -rn subtotal ."), with("search", "pattern", "subtotal"))
}

func TestPlaces(t *testing.T) {
	const own = "/home/dev/.claude/"
	s := newScene(t)
	s.settings.RunSteps = true
	s.places.Folders = []string{"/home/dev/lib", "/home/dev"}
	s.places.Agent = action.AgentFolders{
		Plans: []string{own + "plans"}, Memory: []string{own + "projects/p/memory"}, Library: []string{own + "skills"}, Scratch: []string{"/tmp/agent"},
	}
	s.want("read", read("/home/dev/lib/a"), read("/home/dev/go/pkg/mod/a@v1/b.go"), read(own+"skills/a/SKILL.md"), with("write", "path", own+"plans/a.md"),
		sh("cat /tmp/agent/out"), with("skill", "name", "review"), sh("grep -rn a --exclude-dir=.git ."))
	s.want("rule", edit("/home/dev/lib/a"), edit(own+"projects/p/memory/a.md"), sh("go test > /tmp/out.txt"))
	s.wantNot("rule", edit("/home/dev/other/a"), edit("/home/dev/go/pkg/mod/a@v1/b.go"))
	s.wantCard("protected", edit(own+"skills/a/SKILL.md"), edit(own+"plans/../settings.json"), read(own+"projects/p/a.jsonl"), sh("codex queue hello"), sh("claude -p hello"))

	s.wantNot("read", sh("cat /tmp/out.txt"))
	s.ran(sh("go test > /tmp/out.txt"))
	s.want("read", sh("cat /tmp/out.txt"))
}
