package chaos

import (
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// linger is how long a server may still act on a request after its client has given up.
const linger = 20 * time.Second

// lossy is a network that delivers every request, and loses some replies.
type lossy struct {
	lost atomic.Int64

	mu   sync.Mutex
	rate float64
	dice *rand.Rand
}

func (l *lossy) setRate(rate float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rate = rate
}

// loses decides the fate of a reply. Most losses close the connection; some leave it hanging.
func (l *lossy) loses() (lost, silently bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	throw := l.dice.Float64()
	return throw < l.rate, throw < l.rate/20
}

// proxy carries loopback connections to one server over a lossy network.
type proxy struct {
	addr    string
	target  atomic.Value // A host:port, or "" while there is no server.
	network *lossy
}

func newProxy(t *testing.T, network *lossy, target string) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { must(t, listener.Close()) })
	p := &proxy{addr: listener.Addr().String(), network: network}
	p.target.Store(target)
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.carry(client)
		}
	}()
	return p
}

func (p *proxy) carry(client net.Conn) {
	defer func() { _ = client.Close() }()
	server, err := net.Dial("tcp", p.target.Load().(string))
	if err != nil {
		return
	}
	defer func() { _ = server.Close() }()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.SetReadDeadline(time.Now().Add(linger))
	}()
	for reply := make([]byte, 32<<10); ; {
		n, err := server.Read(reply)
		if err != nil {
			return
		}
		if lost, silently := p.network.loses(); lost {
			if p.network.lost.Add(1); silently {
				_, _ = io.Copy(io.Discard, server)
			}
			return
		}
		if _, err := client.Write(reply[:n]); err != nil {
			return
		}
	}
}
