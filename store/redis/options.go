package redis

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Options says where Redis is. Set one of URL, SentinelMaster with SentinelAddrs, or ClusterAddrs.
type Options struct {
	URL string // One server: redis://, rediss:// for TLS, or unix://.

	SentinelMaster string   // The name under which the Sentinels monitor the master.
	SentinelAddrs  []string // Each is host:port.

	ClusterAddrs []string // Some of the nodes, each as host:port.

	// Username and Password replace those in URL. Sentinels are offered the password too,
	// unless Username is set.
	Username, Password string

	Prefix string // Starts every Redis key, so that installations can share a Redis. Default "nod".

	TLS    bool   // For every connection, those to Sentinels included. A rediss:// URL turns it on too.
	CAFile string // Turns TLS on: the PEM certificates to trust in place of the system's.

	AllowVolatile bool // Accept a Redis that has no append-only file.
}

const (
	// timeout bounds one store operation, with all its retries.
	timeout     = 2 * time.Second
	dumpTimeout = time.Minute
	// dialTimeout leaves time to try another address, or to report the real cause.
	dialTimeout = 1500 * time.Millisecond
)

// connection is a client that has not dialled yet.
type connection struct {
	client   goredis.UniversalClient
	name     string // For errors, so it holds no credentials.
	password string // To keep out of errors.
}

func (o Options) connection(readTimeout time.Duration) (connection, error) {
	single, cluster := o.URL != "", len(o.ClusterAddrs) > 0
	sentinel := o.SentinelMaster != "" || len(o.SentinelAddrs) > 0
	common, err := o.common(readTimeout)
	if err != nil {
		return connection{}, err
	}
	switch {
	case single && !sentinel && !cluster:
		return o.single(common)
	case sentinel && !single && !cluster:
		return o.sentinel(common)
	case cluster && !single && !sentinel:
		return o.cluster(common)
	default:
		return connection{}, errors.New("set exactly one of a URL, a Sentinel master and Cluster addresses")
	}
}

// common is what every kind of client is given.
func (o Options) common(readTimeout time.Duration) (*goredis.UniversalOptions, error) {
	secure, err := o.tlsConfig()
	return &goredis.UniversalOptions{
		Addrs:     slices.Concat(o.SentinelAddrs, o.ClusterAddrs),
		TLSConfig: secure,
		Username:  o.Username,
		Password:  o.Password,

		ContextTimeoutEnabled: true,
		DialTimeout:           dialTimeout,
		DialerRetries:         1, // Commands are retried, and each retry dials.
		ReadTimeout:           readTimeout,

		// Plain RESP2 and no extra handshake: what every Redis-compatible server speaks.
		Protocol:                 2,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}, err
}

// tlsConfig is nil without TLS. It names no server, so each is checked against the address that is dialled.
func (o Options) tlsConfig() (*tls.Config, error) {
	if !o.TLS && o.CAFile == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile == "" {
		return config, nil
	}
	certificates, err := os.ReadFile(o.CAFile)
	if err != nil {
		return nil, fmt.Errorf("read the CA file: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no certificate in PEM form, which starts with -----BEGIN CERTIFICATE", o.CAFile)
	}
	return config, nil
}

func (o Options) single(common *goredis.UniversalOptions) (connection, error) {
	options, err := parseURL(o.URL)
	if err != nil {
		return connection{}, err
	}
	if options.TLSConfig == nil || o.CAFile != "" {
		options.TLSConfig = common.TLSConfig
	}
	options.Username = cmp.Or(o.Username, options.Username)
	options.Password = cmp.Or(o.Password, options.Password)
	options.DialTimeout = cmp.Or(options.DialTimeout, common.DialTimeout)
	options.DialerRetries = cmp.Or(options.DialerRetries, common.DialerRetries)
	options.ReadTimeout = cmp.Or(options.ReadTimeout, common.ReadTimeout)
	options.Protocol = cmp.Or(options.Protocol, common.Protocol)
	options.ContextTimeoutEnabled = common.ContextTimeoutEnabled
	options.DisableIdentity = common.DisableIdentity
	options.MaintNotificationsConfig = common.MaintNotificationsConfig
	return connection{goredis.NewClient(options), "Redis at " + options.Addr, options.Password}, nil
}

func (o Options) sentinel(common *goredis.UniversalOptions) (connection, error) {
	if o.SentinelMaster == "" || len(o.SentinelAddrs) == 0 {
		return connection{}, errors.New("a Sentinel set-up needs both the master's name and the Sentinels' addresses")
	}
	if err := checkAddrs("Sentinel", o.SentinelAddrs); err != nil {
		return connection{}, err
	}
	options := common.Failover()
	options.MasterName = o.SentinelMaster
	if o.Username == "" {
		options.SentinelPassword = o.Password // A Sentinel that has no password accepts any.
	}
	name := fmt.Sprintf("Redis master %q (Sentinel at %s)", o.SentinelMaster, strings.Join(o.SentinelAddrs, ", "))
	return connection{goredis.NewFailoverClient(options), name, o.Password}, nil
}

func (o Options) cluster(common *goredis.UniversalOptions) (connection, error) {
	if err := checkAddrs("Cluster", o.ClusterAddrs); err != nil {
		return connection{}, err
	}
	client := goredis.NewClusterClient(common.Cluster())
	return connection{client, "Redis Cluster at " + strings.Join(o.ClusterAddrs, ", "), o.Password}, nil
}

// parseURL never quotes the URL or a parser's error: either can hold the password.
func parseURL(raw string) (*goredis.Options, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil, u.Fragment != "", u.Host != "" && strings.Contains(u.EscapedPath()+u.RawQuery, "@"):
		// With a bare / ? or # in the password, its first half would be taken for the address.
		return nil, errors.New(
			"the URL is malformed: write redis://USER:PASSWORD@HOST:PORT/DB, and percent-encode the password")
	case u.Scheme != "redis" && u.Scheme != "rediss" && u.Scheme != "unix":
		return nil, errors.New("the URL must start with redis://, rediss:// or unix://")
	case u.Scheme != "unix" && u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	options, err := goredis.ParseURL(u.String())
	if err != nil {
		return nil, errors.New("the URL has a bad database number, socket path or query option")
	}
	return options, nil
}

// checkAddrs names a bad address by its position, since it may be a URL with a password.
func checkAddrs(kind string, addrs []string) error {
	for i, addr := range addrs {
		host, port, splitErr := net.SplitHostPort(addr)
		_, portErr := strconv.ParseUint(port, 10, 16)
		if splitErr != nil || portErr != nil || host == "" || strings.ContainsAny(host, "@/") {
			return fmt.Errorf("%s address number %d is not host:port", kind, i+1)
		}
	}
	return nil
}
