package action

const systemPackages = "{apt|apt-get dnf|yum apk zypper brew snap port}"

// systemRows are the programs that show or change the machine.
var systemRows = []row{
	{Command: "nproc", Effect: Reads, Options: "--all", Refine: printsCores},
	{Command: "{whoami arch tty logname sw_vers lscpu vm_stat}", Effect: Reads, Options: "--all -productVersion"},
	{Command: "uname", Effect: Reads, Options: "-[aimnoprsv] --all"},
	{Command: "hostname", Effect: Reads, Options: "-[fiIs]"},
	{Command: "{id groups}", Effect: Reads, Options: "-[gGnru]", Operands: "label?"},
	{Command: "{uptime who w users}", Effect: Reads, Options: "-[abhps]"},
	{
		Command: "date", Effect: Reads,
		Options:  "-[jR] -u|--utc -I|--iso-8601[=] --rfc-3339= -d|--date=label -r=opens -v=label",
		Operands: "(+*,+*/*,+*/*/*)?",
	},
	{Command: "date", With: "-s|--set=any", Effect: Change, Traits: global},
	{Command: "cal", Effect: Reads, Options: "-[13jy]", Operands: "label..."},
	{Command: "getconf", Effect: Reads, Options: "-a", Operands: "label?", Refine: printsCores},
	{Command: "{locale lsb_release}", Effect: Reads, Options: "-[acdirs]", Operands: "label?"},
	{Command: "uuidgen", Effect: Reads, Options: "-[rt]"},
	{Command: "df", Effect: Reads, Options: "-[ahHiklmPT] --total --output[=]", Operands: "label...", Traits: anyName},
	{Command: "free", Effect: Reads, Options: "-[bghkmtw]"},
	{Command: "{vmstat iostat}", Effect: Reads, Options: "-[adswx]", Operands: "label..."},
	{Command: "lsblk", Effect: Reads, Options: "-[abdflp] -o="},
	{Command: "ps", Effect: Reads, Traits: ownSyntax, Refine: ps},
	{Command: "{pgrep pidof}", Effect: Reads, Options: "-[acfilnox] -u= -U= -P=", Operands: "label..."},
	{Command: "pstree", Effect: Reads, Options: "-[aclps]", Operands: "label?"},
	{Command: "top", Effect: Reads, Options: "-b -n= -l= -o= -p="},
	{Command: "lsof", Effect: Reads, Options: "-[alnPtw] -i[=label] -s[=label] -p= -c= -u=", Operands: "label..."},
	{Command: "{ss netstat}", Effect: Reads, Options: "-[46alnoprstuvx]", Operands: "label..."},
	{Command: "ifconfig", Effect: Reads, Options: "-a", Operands: "label?"},
	{Command: "ip {addr|a|address route|r link}", Effect: Reads, Operands: "(show,list)?"},
	{
		Command: "sysctl", Effect: Reads, Options: "-[an]", Refine: printsCores,
		Operands: "(hw.ncpu,hw.memsize,hw.physicalcpu,hw.logicalcpu,machdep.cpu.brand_string)...",
	},
	{Command: "sysctl", With: "-w", Effect: Change, Traits: global | anyOption},
	{Command: "man", Effect: Reads, Options: "-[fkw]", Operands: "(*)..."},
	{
		Command: "pkg-config", Effect: Reads, Options: "--cflags --libs --modversion --exists --list-all",
		Operands: "(*)...",
	},
	{Command: "openssl version", Effect: Reads, Options: "-a"},
	{Command: "openssl rand", Effect: Reads, Options: "-hex -base64", Operands: "label"},
	{
		Command: "openssl x509", Effect: Reads,
		Options: "-in=opens -noout -text -dates -subject -issuer -enddate -fingerprint",
	},
	{Command: "openssl", Traits: oneDash},

	{Command: "kill", With: "-l", Effect: Reads},
	{Command: "kill", With: "-0", Effect: Reads, Operands: "(*[0-9])...", Traits: optionsFirst},
	{
		Command: "kill", Effect: Change, Options: "-# -TERM -INT -HUP -QUIT -SIGTERM -SIGINT",
		Forces: "-9|-KILL|-SIGKILL", Operands: "record...", Traits: global | oneDash, Respell: killSignal,
	},
	{
		Command: "{pkill killall}", Effect: Change, Options: "-[finox] -# -u=name -TERM -INT -HUP", Forces: "-9|-KILL",
		Width: ByPattern, Operands: "name...", Traits: global,
	},
	{Command: "fuser", With: "-k", Effect: Change, Traits: global | anyOption},
	{Command: "systemctl", Effect: Reads, Inherited: "--user --no-pager -l|--full -q|--quiet"},
	{
		Command: "systemctl {status is-active is-enabled is-failed list-units list-timers list-unit-files}", Effect: Reads,
		Options: "-a|--all --failed -t|--type= --state= -n|--lines=", Operands: "name...",
	},
	{
		Command: "systemctl {start stop restart reload enable disable mask unmask kill daemon-reload reboot poweroff}",
		Effect:  Change, Options: "--now", Operands: "name...", Traits: global,
	},
	{Command: "service", Effect: Reads, Operands: "(*) (status)"},
	{Command: "service", Effect: Change, Operands: "name label", Traits: global, Refine: namesVerb},
	{Command: "launchctl list", Effect: Reads},
	{
		Command: "launchctl {load unload start stop bootstrap bootout kickstart remove setenv}", Effect: Change,
		Traits: global | anyOption,
	},
	{Command: "crontab", With: "-l", Effect: Reads, Traits: global},
	{Command: "crontab", Effect: Destroy, Options: "-[eir] -u=name", Operands: "opens?", Traits: global | scripted},
	{
		Command: `{shutdown reboot halt poweroff mount umount swapoff iptables nft ufw useradd usermod groupadd passwd
			chpasswd chsh}`,
		Effect: Change, Traits: global | anyOption,
	},
	{
		Command: "{mkfs mkfs.ext4 mkfs.xfs mkfs.vfat wipefs fdisk parted userdel}", Effect: Destroy,
		Traits: global | anyOption,
	},
	{Command: "defaults {write delete}", Effect: Change, Traits: global | anyOption},
	{Command: "{open xdg-open pbcopy}", Effect: Change, Options: "-a=name", Traits: global},

	{
		Command: systemPackages + " {install|add upgrade update reinstall tap link unlink}", Effect: Change,
		Options: "-y|--yes -q -qq --cask --no-install-recommends --no-cache", Operands: "package...", Traits: global,
	},
	{
		Command: systemPackages + " {remove|uninstall|del|rm purge autoremove cleanup}", Effect: Destroy,
		Options: "-y|--yes --cask", Operands: "name...", Traits: global,
	},
	{Command: "apt {list show policy search}", Effect: Reads, Options: "--installed --upgradable", Operands: "name..."},
	{Command: "apt-cache {show policy search depends}", Effect: Reads, Operands: "name..."},
	{
		Command: "dpkg", With: "-l|--list -s|--status -L|--listfiles -S|--search --print-architecture", Effect: Reads,
		Operands: "label...",
	},
	{Command: "dpkg", With: "-i|--install -r|--remove -P|--purge", Effect: Change, Traits: global},
	{Command: "brew", Effect: Reads, Options: "--prefix --cellar", Operands: "(*)?", Refine: needsOption},
	{
		Command: "brew {list|ls leaves outdated}", Effect: Reads, Options: "-1 --versions --formula --cask",
		Operands: "(*)...",
	},
	{Command: "brew services list", Effect: Reads},
	{Command: "brew services {start stop restart}", Effect: Change, Operands: "name...", Traits: global},
}
