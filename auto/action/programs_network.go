package action

const sshOptions = "-[46CqTv] -i=opens -o=(StrictHostKeyChecking=*,ConnectTimeout=*,BatchMode=*) "

// networkRows are the programs that talk to any machine that they are given.
var networkRows = []row{
	{
		Command: "curl", Operands: "url url...", Traits: looks, Refine: curl,
		Options: `-[046gN] -s|--silent -S|--show-error -f|--fail -L|--location -i|--include -I|--head -v|--verbose
			-k|--insecure --fail-with-body --compressed --http1.1 --http2 --progress-bar --no-progress-meter -m|--max-time=
			--connect-timeout= --retry= --retry-delay= --retry-connrefused --retry-all-errors --max-redirs= --proto=
			--tlsv1.2 -r|--range= -A|--user-agent=text -H|--header=text -w|--write-out=label -X|--request=label -G|--get
			-u|--user=text -b|--cookie=text -o|--output=saves -D|--dump-header=saves -c|--cookie-jar=saves -O|--remote-name
			--create-dirs -d|--data=text --data-raw=text --data-binary=text --data-urlencode=text --json=text -F|--form=text
			-T|--upload-file=opens`,
	},
	{
		Command: "wget", Operands: "url url...", Traits: looks, Refine: wget,
		Options: `-[46cS] -q|--quiet -nv|--no-verbose --spider --server-response --show-progress -T|--timeout=
			-t|--tries= -U|--user-agent=text --header=text --no-check-certificate -O|--output-document=saves
			-P|--directory-prefix=alters --method=label --post-data=text --body-data=text --post-file=opens
			--body-file=opens`,
	},
	{
		Command: "{dig nslookup host whois}", Options: "-[46x] -t= -type=", Operands: "host...", Traits: looks,
		Respell: withoutPlusWords,
	},
	{Command: "{ping traceroute}", Options: "-[46nq] -c= -W= -t=", Operands: "host", Traits: looks},
	{Command: "nc|ncat|netcat", With: "-z", Options: "-[nv] -w=", Operands: "host label", Traits: looks},
	{Command: "nc|ncat|netcat", With: "-e|--exec=starts -c|--sh-exec=starts", Effect: Send, Operands: "host? label?"},
	{Command: "{nc|ncat|netcat telnet ftp sftp}", Effect: Send, Options: "-[Nnuv] -w= -q=", Operands: "host? label?"},

	{Command: "ssh", With: "-V", Effect: Reads},
	{
		Command: "ssh", Effect: Change, Options: sshOptions + "-[nt] -p= -l=name", Operands: "host lines?",
		Traits: elsewhere | optionsFirst, Refine: runsInput,
	},
	{
		Command: "scp", Effect: Change, Options: "-[46CpqTv] -P= -i=opens -o=starts -S=starts -D=starts", Recurses: "-r",
		Operands: "label... label", Refine: transfers,
	},
	{
		Command: "rsync",
		With:    "--delete|--del --delete-before --delete-during --delete-after --delete-excluded --remove-source-files",
		Effect:  Destroy, Width: Forced, Operands: "label... label", Refine: transfers,
	},
	{
		Command: "rsync", Effect: Change, Operands: "label... label", Refine: transfers,
		Recurses: "-a|--archive -r|--recursive",
		Options: `-[cghilopPqtuvz] -n|--dry-run --progress --stats --verbose --compress --exclude=excluded
			--include=selects -e|--rsh=starts --rsync-path=starts`,
	},
	{Command: "{ssh-keygen ssh-add ssh-copy-id}", Effect: Change, Traits: global | anyOption},

	{
		Command: "{mail mailx mutt sendmail msmtp}", Effect: Send,
		Options: "-t -s|--subject=text -a=opens -A=opens -c=address -b=address", Operands: "address...",
	},
	{Command: "{ngrok cloudflared} {http tcp tunnel}", Effect: Send, Traits: anyOption},
}
