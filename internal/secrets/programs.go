package secrets

// program says where a command takes a credential. Lists are parted by spaces. Options that say what
// they hold, such as --password and --api-key, need no row.
type program struct {
	Command string // The name, then its subcommands. A | parts alternatives.
	With    string // The row holds only with one of these arguments.

	Options string // Their value is a credential, joined or as the next word.
	Joined  string // The same, but the next word is something else: mysql -pSECRET, mysql -p db.
	Logins  string // Their value is a user, one of Between, and a password.
	Between string // ":" by default.
	Pairs   string // Their value is name=credential.
	After   string // Words, in any case, that a credential follows.

	Operand int    // This operand, counted from 1, is a credential.
	Each    form   // What every operand may be.
	Takes   string // Other options with a value, which is no operand.

	Stdin form // What it reads from a pipe, a here-string or a here-document.
	Wraps bool // Its first operand starts another command, which gets the input that is left.

	// Looks is set where Command starts with a word that any program may have. A value must pass it.
	Looks func(string) bool
}

// last is the last of two or more operands.
const last = -1

// cues end the words that rows for any program start with, such as mega-login and set-password.
var cues = []string{
	"login", "logon", "signin", "auth", "authenticate", "password", "passwd", "pass", "passphrase", "crypt", "unlock",
	"register", "-key", "user", "users", "admin", "admins", "account",
	"secret", "secrets", "creds", "credential", "credentials",
}

// form is how a word holds a credential.
type form int

const (
	none  form = iota
	whole      // secret
	login      // user:secret
	pair       // name=secret
)

const (
	redisClients = "redis-cli|valkey-cli|keydb-cli|redis-benchmark|valkey-benchmark|iredis"
	mysqlClients = "mysql|mysqldump|mysqladmin|mysqlimport|mysqlshow|mysqlcheck|mysqlpump|mysqlbinlog|mysqlslap|" +
		"mysqlsh|mysql_upgrade|mariadb|mariadb-dump|mariadb-admin|mariadb-import|mariadb-check|mariadb-show|" +
		"mariabackup|xtrabackup"
	mongoClients = "mongo|mongosh|mongodump|mongorestore|mongoexport|mongoimport|mongostat|mongotop|mongofiles"
	ldapClients  = "ldapsearch|ldapadd|ldapmodify|ldapdelete|ldapwhoami|ldapcompare|ldapmodrdn|ldapexop|dsconf|dsidm"
	sambaClients = "smbclient|rpcclient|smbget|smbcacls|smbtree|smbcquotas|net|samba-tool|winexe|wmic|ldbsearch"
	imageTools   = "docker|podman|nerdctl|buildah|skopeo|oras|crane|regctl|helm|cosign|finch|apptainer|singularity"
	secretStores = "*secret|*secrets|*creds|*credential|*credentials " +
		"set|put|add|create|update|store|write|put-secret"
	vaults       = "vault|bao"
	vaultOptions = "-mount -address -namespace -format -field -method -path"
)

var programs = []program{
	// Any program. A * stands for the start of a word: see cues.
	{Command: "*login|*logon|*signin|*auth|*authenticate|*password|*passwd|*crypt|*unlock|*register|connect|attach|" +
		"authorize|authorize-account", Each: whole, Looks: surelyPassword},
	{Command: "*login|*logon|*signin|*auth|*authenticate|*password|*passwd|*crypt|*unlock|*-key|*pass|*passphrase",
		Stdin: whole, Looks: maybePassword},
	{Command: "zfs load-key|change-key", Stdin: whole},
	{Command: "*login|*password|*passwd|*user|*admin|*register", Operand: last, Looks: maybePassword},
	{Command: "*user|*users|*admin|*admins|*account add|create|new", Operand: last, Looks: maybePassword},
	{Command: secretStores, Options: "--value --string-value"},
	{Command: secretStores, Options: "--data --body --text --from-literal", Operand: last, Each: pair, Stdin: whole,
		Looks: maybePassword},

	// Their options name themselves. The row says that they do not read an argument as a command.
	{Command: "wget|aria2c|svn|clickhouse-client|arangosh|flyway|liquibase|nats|govc|openstack|gpg|qpdf|yt-dlp"},
	{Command: "helm repo add"},
	{Command: "gcloud sql"},

	// Databases.
	{Command: redisClients, Options: "-a --pass", After: "auth requirepass masterauth"},
	{Command: "redis-server|valkey-server|keydb-server", Options: "--requirepass --masterauth"},
	{Command: mysqlClients, Joined: "-p"},
	{Command: "mysqlsh", Each: login},
	{Command: "mysqladmin|mariadb-admin", After: "password"},
	{Command: "mycli|mydumper|myloader|pt-query-digest|pt-online-schema-change|pt-table-checksum", Options: "-p"},
	{Command: mongoClients, Options: "-p"},
	{Command: "psql|pg_dump|pg_restore|createuser", With: "-W -P --password --pwprompt", Stdin: whole},
	{Command: "sqlcmd|osql|bcp|tsql|isql|sqsh|mssql-cli|freebcp|vsql", Options: "-P -Z"},
	{Command: "isql|iusql", Operand: 3, Takes: "-U -P -S -i -o -d"},
	{Command: "sqlplus|sqlldr|expdp|impdp|rman|dgmgrl|sqlcl|disql", Each: login, Between: "/"},
	{Command: "gbak|gfix|gsec|isql-fb", Options: "-pas -pa"},
	{Command: "rethinkdb", Options: "-a"},
	{Command: "db2", After: "using"},
	{Command: "cqlsh|ycqlsh|cypher-shell|beeline|hdbsql|couchbase-cli|cbq|cbimport|cbexport|cbbackupmgr", Options: "-p"},
	{Command: "nodetool|sstableloader", Options: "-pw"},
	{Command: "neo4j-admin", After: "set-initial-password"},
	{Command: "influx", Options: "-p -t"},
	{Command: "surreal|taos", Options: "-p"},
	{Command: "etcdctl", Logins: "--user --new-user"},
	{Command: "etcdctl user add", Each: login},
	{Command: "etcdctl user add|passwd", Stdin: whole},

	// Directories, file shares and remote machines.
	{Command: ldapClients, Options: "-w"},
	{Command: "ldappasswd", Options: "-w -s -a"},
	{Command: "slappasswd", Options: "-s"},
	{Command: "kinit|kpasswd|realm|adcli|ipa", Stdin: whole},
	{Command: "kadmin|kadmin.local", Options: "-w -pw"},
	{Command: "adfind|admod", Options: "-up"},
	{Command: "ipa-server-install|ipa-client-install|ipa-replica-install", Options: "-w -a"},
	{Command: sambaClients, Logins: "-U --user", Between: "%"},
	{Command: "smbclient", Operand: 2, Takes: "-U -W -c -I -p -m -A -D -d -L -n -s -t -b -O -T -R -l -M --user"},
	{Command: "smbmap|evil-winrm|rdesktop|ncftp|ncftpget|ncftpput|ncftpls|wlfreerdp|psexec", Options: "-p"},
	{Command: "smbpasswd", Options: "-w", Stdin: whole},
	{Command: "samba-tool user create|add", Operand: 2},
	{Command: "lftp", Logins: "-u --user", Between: ",:"},
	{Command: "sshpass", Options: "-p", Takes: "-f -d -P", Wraps: true},
	{Command: "plink|pscp|psftp|putty", Options: "-pw"},
	{Command: "xfreerdp|xfreerdp3|wlfreerdp|sdl-freerdp|wfreerdp", Joined: "/p: /gp:"},
	{Command: "cmdkey", Joined: "/pass:"},
	{Command: "ipmitool", Options: "-P"},
	{Command: "racadm", Options: "-p"},
	{Command: "snmpget|snmpwalk|snmpset|snmpbulkwalk|snmpgetnext|snmptrap|snmptable", Options: "-c -A -X"},
	{Command: "x11vnc", Options: "-storepasswd"},
	{Command: "vncpasswd|openconnect|sshfs", Stdin: whole},
	{Command: "nmcli", After: "password wifi-sec.psk 802-11-wireless-security.psk 802-1x.password"},
	{Command: "networksetup", With: "-setairportnetwork", Operand: 3},
	{Command: "wpa_passphrase", Operand: 2},
	{Command: "rclone obscure", Operand: 1, Stdin: whole},
	{Command: "rclone config", After: "pass password2 secret_access_key client_secret"},
	{Command: "mc|mcli alias set", Operand: 4},
	{Command: "mc|mcli config host add", Operand: 4},
	{Command: "mc|mcli admin user add", Operand: 3},

	// Brokers and mail.
	//nolint:misspell // The broker's name.
	{Command: "mosquitto_pub|mosquitto_sub|mosquitto_rr|mosquitto_ctrl|mqttx", Options: "-P"},
	//nolint:misspell // The broker's name.
	{Command: "mosquitto_passwd", With: "-b", Operand: 3, Takes: "-H"},
	{Command: "mqtt", Options: "-pw"},
	{Command: "rabbitmqadmin", Options: "-p"},
	{Command: "rabbitmqctl add_user|change_password|authenticate_user", Operand: 2, Stdin: whole},
	{Command: "rpk user create|update", Options: "-p"},
	{Command: "swaks", Options: "-ap"},
	{Command: "sendemail|sendEmail", Options: "-xp"},
	{Command: "doveadm pw", Options: "-p"},
	{Command: "doveadm auth test|login", Operand: 2, Takes: "-x -a"},
	{Command: "mcrcon|rcon|rcon-cli", Options: "-p"},
	{Command: "transmission-remote", Logins: "-n --auth"},
	{Command: "telnet|ftp", Stdin: whole, Looks: maybePassword},

	// HTTP.
	{Command: "curl|curlie", Logins: "-u -U -E --user --proxy-user --cert", Options: "--oauth2-bearer"},
	{Command: "http|https|xh|xhs", Logins: "-a --auth"},
	{Command: "http|https|xh|xhs", With: "bearer --auth-type=bearer", Options: "-a --auth"},
	{Command: "httpx", With: "--auth", Each: whole, Looks: maybePassword},
	{Command: "base64", Stdin: login, Looks: isChosen},
	{Command: "ab", Logins: "-A -P"},
	{Command: "hey|oha", Logins: "-a"},
	{Command: "lynx|w3m|jenkins-cli|jenkins-cli.jar", Logins: "-auth -pauth"},
	{Command: "ngrok", After: "authtoken add-authtoken add-api-key", Logins: "--basic-auth"},

	// Clouds and registries.
	{Command: imageTools + " login", Options: "-p", Joined: "-p", Stdin: whole},
	{Command: "skopeo", Logins: "--creds --src-creds --dest-creds"},
	{Command: "podman|buildah pull|push|build|bud|from", Logins: "--creds"},
	{Command: "ctr pull|push", Logins: "-u --user"},
	{Command: "az login", Options: "-p"},
	{Command: "az sql|mysql|postgres|mariadb|vm server|flexible-server|mi|user", Options: "-p"},
	{Command: "az create|update"},
	{Command: "oc|cf|ibmcloud|fly|argocd|tsh|rosa|jf|jfrog|conan|anaconda login", Options: "-p"},
	{Command: "cf auth|create-user", Operand: 2},
	{Command: "aws configure set", After: "aws_secret_access_key aws_session_token"},
	{Command: "aws", Options: "--secret-string --secret-binary --auth-token --token-code"},
	{Command: "doctl", Options: "-t"},
	{Command: "gh|glab auth login", Options: "--token", Stdin: whole},
	{Command: vaults + " login", Operand: 1, Takes: vaultOptions, Stdin: whole},
	{Command: vaults + " operator unseal", Operand: 1, Takes: vaultOptions},
	{Command: "twine upload", Options: "-p"},
	{Command: "poetry|flit|hatch|uv publish", Options: "-p"},
	{Command: "poetry config", With: "http-basic.*", Operand: 3},
	{Command: "poetry config", With: "pypi-token.*", Operand: 2},
	{Command: "npm|pnpm|yarn set", After: "*_authtoken *_auth *_password npmauthtoken"},
	{Command: "npm-cli-login", Options: "-p"},
	{Command: "cargo login", Operand: 1, Takes: "--registry", Stdin: whole},
	{Command: "bundle config", Each: login, Looks: isChosen},
	{Command: "composer config", With: "http-basic.*", Operand: 3},
	{Command: "composer config", With: "github-oauth.* gitlab-token.* bearer.*", Operand: 2},
	{Command: "nuget|choco push", Options: "-k"},
	{Command: "dotnet nuget source", Options: "-p"},
	{Command: "dotnet dev-certs", Options: "-p"},
	{Command: "nuget setapikey|setApiKey", Operand: 1},
	{Command: "snyk|wandb auth|login", Operand: 1},
	{Command: "tailscale up|login", Options: "--authkey --auth-key"},

	// Secret stores.
	{Command: "kubectl|oc create secret", Pairs: "--from-literal"},
	{Command: "gh secret set", Options: "-b --body", Stdin: whole},
	{Command: "glab variable set", With: "-m --masked", Options: "-v --value", Operand: 2},
	{Command: "aws ssm put-parameter", With: "SecureString --type=SecureString", Options: "--value"},
	{Command: "az keyvault secret set", Options: "--value"},
	{Command: "gcloud secrets create|add", Stdin: whole},
	{Command: "docker|podman secret create", Stdin: whole},
	{Command: vaults + " kv put|patch", Each: pair, Stdin: whole},
	{Command: vaults + " write", With: "secret/*", Each: pair},
	{Command: "fly|flyctl|supabase|doppler|infisical secrets set", Each: pair},
	{Command: "doppler secrets set", Operand: 2, Takes: "-p -c --project --config"},
	{Command: "dotnet user-secrets set", Operand: 2, Takes: "-p --project --id"},
	{Command: "pulumi config set", With: "--secret", Operand: 2, Takes: "-s --stack", Stdin: whole},
	{Command: "chamber write", Operand: 3},
	{Command: "wrangler secret put", Stdin: whole},
	{Command: "vercel env add", Stdin: whole},
	{Command: "pass|gopass insert", Stdin: whole},
	{Command: "secret-tool store", Stdin: whole},
	{Command: "keyring set", Stdin: whole},
	{Command: "op signin", Stdin: whole},
	{Command: "bw unlock", Operand: 1, Takes: "--passwordenv --passwordfile"},
	{Command: "bw login", Operand: 2, Takes: "--passwordenv --passwordfile --method --code"},
	{Command: "ansible-vault encrypt_string", Operand: 1, Stdin: whole,
		Takes: "-n --name --stdin-name --vault-id --vault-password-file --encrypt-vault-id"},
	{Command: "security add-generic-password|add-internet-password", Options: "-w"},
	{Command: "security unlock-keychain|create-keychain", Options: "-p"},
	{Command: "security import|export", Options: "-P"},
	{Command: "security set-key-partition-list", Options: "-k"},

	// Archives and keys.
	{Command: "zip|unzip|zipcloak", Options: "-P"},
	{Command: "7z|7za|7zr|7zz|rar|unrar", Joined: "-p -hp"},
	{Command: "arj", Joined: "-g"},
	{Command: "steghide|mutool", Options: "-p"},
	{Command: "unar|lsar", Options: "-p"},
	{Command: "qpdf", Options: "--encrypt", Operand: 1, With: "--encrypt"},
	{Command: "pdftk", After: "input_pw user_pw owner_pw"},
	{Command: "openssl", Options: "-k -K -hmac -psk"},
	{Command: "openssl", With: "stdin", Stdin: whole},
	{Command: "openssl passwd", Operand: 1, Takes: "-salt -in", Stdin: whole},
	{Command: "ssh-keygen", Options: "-N -P"},
	{Command: "keytool|jarsigner", Options: "-new"},
	{Command: "pk12util", Options: "-W -K"},
	{Command: "pkcs11-tool|softhsm2-util|ykman|yubico-piv-tool", Options: "--pin --so-pin --new-pin"},
	{Command: "certutil", With: "-importpfx -importPFX -exportpfx -exportPFX", Options: "-p"},
	{Command: "signtool", Options: "/p"},
	{Command: "gpg|gpg2", With: "--passphrase-fd*", Stdin: whole},
	{Command: "cryptsetup|ssh-add|cosign|keepassxc-cli|encfs|gocryptfs", Stdin: whole},
	{Command: "walletpassphrase|encryptwallet", Operand: 1},
	{Command: "veracrypt", Options: "-p"},
	{Command: "ccrypt|ccencrypt|ccdecrypt", Options: "-K --key"},

	// Users.
	{Command: "useradd|usermod|groupadd|groupmod", Options: "-p"},
	{Command: "chpasswd|chgpasswd", Stdin: login},
	{Command: "passwd|saslpasswd2|htdigest", Stdin: whole},
	{Command: "sudo", With: "-S --stdin", Stdin: whole, Takes: "-u -g -p", Wraps: true},
	{Command: "su", Stdin: whole, Wraps: true},
	{Command: "mkpasswd", Operand: 1, Takes: "-m -S -R --method --salt --rounds", Stdin: whole},
	{Command: "htpasswd", With: "-b", Operand: 3, Takes: "-C -r"},
	{Command: "htpasswd", With: "-n", Operand: 2, Takes: "-C -r"},
	{Command: "htpasswd", With: "-i", Stdin: whole},
	{Command: "caddy hash-password", Options: "-p --plaintext"},
	{Command: "net user", Operand: 2},
	{Command: "net use", With: "/user:* /USER:*", Operand: 3},
	{Command: "dscl", With: "-passwd", Operand: 3},
	{Command: "grafana-cli|grafana", After: "reset-admin-password"},
	{Command: "airflow|superset create|create-admin|reset-password", Options: "-p"},
	{Command: "pihole", Options: "-p", After: "setpassword"},
	{Command: "drush user:password|upwd", Operand: 2},
	{Command: "sysadminctl", Options: "-adminPassword -newPassword"},
	{Command: "schtasks", Options: "/RP /rp /P /p"},
	{Command: "pw", With: "-h", Stdin: whole},
	{Command: "elasticsearch-users", Options: "-p"},
	{Command: "ConvertTo-SecureString", Operand: 1, Options: "-String", With: "-AsPlainText"},
}
