package config

import (
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"
)

// localJudgeTimeout leaves time to load a model. Ollama unloads one after five idle minutes, and
// gives a load up when the client hangs up.
const localJudgeTimeout = 2 * time.Minute

const ollamaPort = "11434"

var localDomains = []string{".localhost", ".local", ".internal", ".lan", ".svc"}

// isLocal reports whether a URL looks like that of a model on the operator's own machine or network.
func isLocal(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return false
	}
	if u.Scheme == "http" || u.Port() == ollamaPort { // No hosted service is without TLS.
		return true
	}
	host := strings.ToLower(u.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	return !strings.Contains(host, ".") || slices.Contains(localDomains, path.Ext(host))
}
