package redis

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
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
	switch {
	case single && !sentinel && !cluster:
		return o.single(readTimeout)
	case sentinel && !single && !cluster:
		return o.sentinel(readTimeout)
	case cluster && !single && !sentinel:
		return o.cluster(readTimeout)
	default:
		return connection{}, errors.New("set exactly one of a URL, a Sentinel master and Cluster addresses")
	}
}

// common is what every kind of client is given.
func (o Options) common(addrs []string, readTimeout time.Duration) *goredis.UniversalOptions {
	return &goredis.UniversalOptions{
		Addrs:    addrs,
		Username: o.Username,
		Password: o.Password,

		ContextTimeoutEnabled: true,
		DialTimeout:           dialTimeout,
		DialerRetries:         1, // Commands are retried, and each retry dials.
		ReadTimeout:           readTimeout,

		// Plain RESP2 and no extra handshake: what every Redis-compatible server speaks.
		Protocol:                 2,
		DisableIdentity:          true,
		MaintNotificationsConfig: &maintnotifications.Config{Mode: maintnotifications.ModeDisabled},
	}
}

func (o Options) single(readTimeout time.Duration) (connection, error) {
	options, err := parseURL(o.URL)
	if err != nil {
		return connection{}, err
	}
	common := o.common(nil, readTimeout)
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

func (o Options) sentinel(readTimeout time.Duration) (connection, error) {
	if o.SentinelMaster == "" || len(o.SentinelAddrs) == 0 {
		return connection{}, errors.New("a Sentinel set-up needs both the master's name and the Sentinels' addresses")
	}
	if err := checkAddrs("Sentinel", o.SentinelAddrs); err != nil {
		return connection{}, err
	}
	options := o.common(o.SentinelAddrs, readTimeout).Failover()
	options.MasterName = o.SentinelMaster
	if o.Username == "" {
		options.SentinelPassword = o.Password // A Sentinel that has no password accepts any.
	}
	name := fmt.Sprintf("Redis master %q (Sentinel at %s)", o.SentinelMaster, strings.Join(o.SentinelAddrs, ", "))
	return connection{goredis.NewFailoverClient(options), name, o.Password}, nil
}

func (o Options) cluster(readTimeout time.Duration) (connection, error) {
	if err := checkAddrs("Cluster", o.ClusterAddrs); err != nil {
		return connection{}, err
	}
	client := goredis.NewClusterClient(o.common(o.ClusterAddrs, readTimeout).Cluster())
	return connection{client, "Redis Cluster at " + strings.Join(o.ClusterAddrs, ", "), o.Password}, nil
}

// parseURL never quotes the URL or a parser's error: either can hold the password.
func parseURL(raw string) (*goredis.Options, error) {
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil, u.Fragment != "", u.Host != "" && strings.Contains(u.EscapedPath()+u.RawQuery, "@"):
		// With a bare / ? or # in the password, its first half would be taken for the address.
		return nil, errors.New("the URL is malformed: write redis://USER:PASSWORD@HOST:PORT/DB, and percent-encode the password")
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
