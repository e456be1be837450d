package action

// secretRows are the programs that keep secrets, and the commands of other programs that only print them.
var secretRows = []row{
	{
		Command: `{aws-vault bw rbw bws lpass keepassxc-cli keyring chamber ejson dotenvx hf argocd kubeadm stripe
			rclone wg pm2}`,
		Traits: sketched,
	},
	{Command: "security {find-generic-password find-internet-password dump-keychain export}", Traits: showsSecret},
	{Command: "{pbpaste secret-tool pass gopass}", Operands: "any...", Traits: showsSecret},
	{
		Command: "gpg", With: "--export-secret-keys --export-secret-subkeys -d|--decrypt", Operands: "any...",
		Traits: showsSecret,
	},
	{Command: "sops", With: "-d|--decrypt", Operands: "opens...", Traits: showsSecret},
	{
		Command:  "{sops vault|bao op doppler infisical ansible-vault ejson} {decrypt read kv item secrets view}",
		Operands: "any...", Traits: showsSecret,
	},
	{Command: "{op doppler infisical} run", Operands: "command"},
	{Command: "op {inject document signin}", Operands: "any...", Traits: showsSecret},
	{Command: "vault|bao {print login token}", Operands: "any...", Traits: showsSecret},
	{Command: "{infisical aws-vault} export", Operands: "any...", Traits: showsSecret},
	{Command: "{bw rbw} {get list export unlock}", Operands: "any...", Traits: showsSecret},
	{Command: "bws secret", Operands: "any...", Traits: showsSecret},
	{Command: "{lpass keepassxc-cli} {show export clip}", Operands: "any...", Traits: showsSecret},
	{Command: "keyring get", Operands: "any...", Traits: showsSecret},
	{Command: "chamber {read export env}", Operands: "any...", Traits: showsSecret},
	{Command: "{age rage}", With: "-d|--decrypt", Operands: "any...", Traits: showsSecret},

	{Command: "direnv {export dump}", Operands: "any...", Traits: showsSecret},
	{Command: "{dotenv dotenvx} {get list decrypt keypair}", Operands: "any...", Traits: showsSecret},
	{Command: "{systemctl tmux} show-environment|showenv", Operands: "any...", Traits: showsSecret},
	{Command: "dotnet user-secrets list", Operands: "any...", Traits: showsSecret},
	{Command: "pm2 {env jlist prettylist}", Operands: "any...", Traits: showsSecret},
	{Command: "supabase projects api-keys", Operands: "any...", Traits: showsSecret},
	{Command: "launchctl getenv", Operands: "any...", Traits: showsSecret},

	{Command: "aws configure export-credentials", Operands: "any...", Traits: showsSecret},
	{Command: "{doctl hf} auth token", Operands: "any...", Traits: showsSecret},
	{Command: "glab auth status", With: "-t|--show-token", Operands: "any...", Traits: showsSecret},
	{Command: "argocd account generate-token", Operands: "any...", Traits: showsSecret},
	{Command: "oc whoami", With: "-t|--show-token", Operands: "any...", Traits: showsSecret},
	{Command: "kubeadm token {list create}", Operands: "any...", Traits: showsSecret},
	{Command: "kind get kubeconfig", Operands: "any...", Traits: showsSecret},
	{Command: "k3d kubeconfig get", Operands: "any...", Traits: showsSecret},
	{Command: "firebase {functions:secrets:access functions:config:get}", Operands: "any...", Traits: showsSecret},
	{Command: "stripe config", With: "--list", Operands: "any...", Traits: showsSecret},
	{Command: "rclone config {show dump}", Operands: "any...", Traits: showsSecret},
	{Command: "wg showconf", Operands: "any...", Traits: showsSecret},
}
