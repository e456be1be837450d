package api

import (
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"nod/internal/gate"
)

// Metrics is what /metrics reports. It is a gate.Meter.
type Metrics struct {
	calls, judgeErrors *prometheus.CounterVec
	judging            prometheus.Histogram
	deciding           *prometheus.HistogramVec
	waiting, backlog   prometheus.Gauge
	receiving          *prometheus.GaugeVec
	handler            http.Handler
}

var _ gate.Meter = (*Metrics)(nil)

// NewMetrics returns metrics of the process, and of calls.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	m := &Metrics{
		calls: add.NewCounterVec(prometheus.CounterOpts{
			Name: "nod_calls_total", Help: "Calls that this process released or refused.",
		}, []string{"status", "reason"}),
		deciding: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "nod_decision_seconds", Help: "Time from a call's first post to its approval or refusal.",
			Buckets: []float64{0.01, 0.1, 0.5, 1, 2.5, 5, 15, 30, 60, 180, 600, 3600},
		}, []string{"reason"}),
		judging: add.NewHistogram(prometheus.HistogramOpts{
			Name: "nod_judge_seconds", Help: "Time that each request to the judge took, failed ones included.",
			Buckets: []float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30},
		}),
		judgeErrors: add.NewCounterVec(prometheus.CounterOpts{
			Name: "nod_judge_errors_total", Help: "Requests to the judge that gave no usable answer.",
		}, []string{"kind"}),
		waiting: add.NewGauge(prometheus.GaugeOpts{
			Name: "nod_waiting_calls", Help: "Requests that this process holds open for an outcome.",
		}),
		backlog: add.NewGauge(prometheus.GaugeOpts{
			Name: "nod_delivery_backlog",
			Help: "Deliveries that this process has queued or is sending. A session counts once for each chat.",
		}),
		receiving: add.NewGaugeVec(prometheus.GaugeOpts{
			Name: "nod_surface_lease", Help: "1 while this replica is the one that receives from a surface.",
		}, []string{"surface"}),
		handler: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	}
	for _, kind := range []string{"outage", "malformed", "rejected"} {
		m.judgeErrors.WithLabelValues(kind) // A series that starts at zero shows its first error as an increase.
	}
	return m
}

// Ended implements gate.Meter.
func (m *Metrics) Ended(status, reason string) {
	m.calls.WithLabelValues(status, reason).Inc()
}

// Decided implements gate.Meter.
func (m *Metrics) Decided(reason string, took time.Duration) {
	m.deciding.WithLabelValues(reason).Observe(took.Seconds())
}

// Judged implements gate.Meter.
func (m *Metrics) Judged(result string, took time.Duration) {
	if m.judging.Observe(took.Seconds()); result != "ok" {
		m.judgeErrors.WithLabelValues(result).Inc()
	}
}

// Waiting implements gate.Meter.
func (m *Metrics) Waiting(delta int) { m.waiting.Add(float64(delta)) }

// Backlog implements gate.Meter.
func (m *Metrics) Backlog(delta int) { m.backlog.Add(float64(delta)) }

// Receiving implements gate.Meter.
func (m *Metrics) Receiving(surface string, on bool) {
	if lease := m.receiving.WithLabelValues(surface); on {
		lease.Set(1)
	} else {
		lease.Set(0)
	}
}
