package api

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is what /metrics reports.
type Metrics struct {
	calls   *prometheus.CounterVec
	handler http.Handler
}

// NewMetrics returns metrics of the process, and of calls.
func NewMetrics() *Metrics {
	calls := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "nod_calls_total",
		Help: "Calls that this process released or refused.",
	}, []string{"status", "reason"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(calls, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return &Metrics{calls: calls, handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{})}
}

// Ended counts a call. It is meant for gate.Config.
func (m *Metrics) Ended(status, reason string) {
	m.calls.WithLabelValues(status, reason).Inc()
}
