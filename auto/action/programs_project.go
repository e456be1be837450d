package action

var projectRows = []row{
	{Command: "make", Effect: Step, Options: "-C|--directory=folder -j|--jobs[=] -[ks]", Operands: "task task..."},
	{Command: "go", Effect: Reads, Traits: oneDash},
	{Command: "go {build vet}", Effect: Step, Options: "-v -race -o=alters -tags=", Operands: "passed..."},
	{
		Command: "go test", Effect: Step, Options: "-v -race -short -count= -run=label -tags= -timeout=",
		Operands: "passed...",
	},
	{Command: "go run", Operands: "program"},
	{Command: "npm", Effect: Reads, Options: "-v|--version", Inherited: "--prefix=folder -s|--silent"},
	{Command: "npm test|t", Effect: Step, Operands: "passed..."},
	{Command: "npm run|run-script", Effect: Reads, Operands: "task? passed..."},
	{Command: "npm install|i", With: "-g|--global", Effect: Change, Operands: "package...", Traits: global},
	{Command: "npm install|i", Effect: Change, Options: "-D|--save-dev", Operands: "package...", Traits: restores},
	{Command: "npx", Effect: Reads, Options: "-y|--yes", Operands: "command", Traits: wraps, Fetches: "npm"},
	{Command: "tsc", Effect: Step, Options: "--noEmit", From: "npm"},
	{Command: "uv run", Effect: Step, Operands: "command"},
	{Command: "pytest", Effect: Step, Options: "-[qvx] -k=label", Operands: "passed...", From: "pypi"},
	{Command: "docker exec", Effect: Change, Options: "-[dit]", Operands: "name command", Traits: elsewhere},
	{Command: "docker compose exec", Effect: Change, Options: "-[diT]", Operands: "name command", Traits: elsewhere},
}
