package redis_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"nod/internal/testkit/testredis"
	"nod/store/redis"
)

// certify makes a self-signed certificate for loopback, and the lines of redis.conf that serve only TLS with it.
func certify(t *testing.T) (caFile string, config []string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	caFile, keyFile := filepath.Join(t.TempDir(), "ca.pem"), filepath.Join(t.TempDir(), "key.pem")
	must(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	must(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return caFile, []string{
		"port 0", "tls-port " + testredis.Port, "tls-cert-file " + caFile, "tls-key-file " + keyFile, "tls-ca-cert-file " + caFile,
		"tls-auth-clients no", "tls-replication yes", "tls-cluster yes",
	}
}

func TestTLSInEveryTopology(t *testing.T) {
	t.Parallel()
	caFile, config := certify(t)
	server := testredis.StartReal(t, config...)
	sentinel := testredis.StartSentinel(t, "main", server, config...)
	node := testredis.StartReal(t, append(config, "cluster-enabled yes", "cluster-announce-ip 127.0.0.1")...)
	raw := goredis.NewClient(&goredis.Options{Addr: node.Addr(), TLSConfig: &tls.Config{InsecureSkipVerify: true}})
	defer func() { _ = raw.Close() }()
	must(t, raw.ClusterAddSlotsRange(t.Context(), 0, slotCount-1).Err())
	cluster{t: t, raw: []*goredis.Client{raw}}.await()

	for name, o := range map[string]redis.Options{
		"redis://":  {URL: server.URL()},
		"rediss://": {URL: "rediss://" + server.Addr()},
		"Sentinel":  {SentinelMaster: "main", SentinelAddrs: []string{sentinel.Addr()}},
		"Cluster":   {ClusterAddrs: []string{node.Addr()}},
	} {
		t.Run(name, func(t *testing.T) {
			o.TLS = true
			_, err := redis.Open(t.Context(), o)
			wantError(t, err, "certificate", "redis.ca_file")

			o.CAFile = caFile
			s, c := open(t, o), creation(name)
			must(t, s.Commit(t.Context(), c))
			wantStored(t, s, c)
		})
	}
	_, err := redis.Open(t.Context(), redis.Options{URL: server.URL(), CAFile: os.DevNull})
	wantError(t, err, "no certificate in PEM form")
}
