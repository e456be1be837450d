package api

import (
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"nod/internal/gate"
)

// In seconds.
var (
	decisionBuckets = []float64{0.01, 0.1, 0.5, 1, 2.5, 5, 15, 30, 60, 180, 600, 3600}
	judgeBuckets    = []float64{0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30}
)

// Metrics is what /metrics reports, as docs/operations.md lists it. It is a gate.Meter.
// Prometheus's own client is not used, since its start-up would slow every hook.
type Metrics struct {
	series           *metrics.Set
	judging          *metrics.PrometheusHistogram
	waiting, backlog *metrics.Gauge
}

var _ gate.Meter = (*Metrics)(nil)

// NewMetrics returns metrics of the process, and of calls.
func NewMetrics() *Metrics {
	metrics.ExposeMetadata(true)
	series := metrics.NewSet()
	m := &Metrics{
		series:  series,
		judging: series.NewPrometheusHistogramExt("nod_judge_seconds", judgeBuckets),
		waiting: series.NewGauge("nod_waiting_calls", nil),
		backlog: series.NewGauge("nod_delivery_backlog", nil),
	}
	for _, kind := range []string{"outage", "malformed", "rejected"} {
		m.judgeErrors(kind) // A series that starts at zero shows its first error as an increase.
	}
	return m
}

// ServeHTTP answers in Prometheus's text format.
func (m *Metrics) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m.series.WritePrometheus(w)
	metrics.WriteProcessMetrics(w)
	metrics.WriteFDMetrics(w)
}

// Ended implements gate.Meter.
func (m *Metrics) Ended(status, reason string) {
	m.series.GetOrCreateCounter(fmt.Sprintf("nod_calls_total{reason=%q,status=%q}", reason, status)).Inc()
}

// Decided implements gate.Meter.
func (m *Metrics) Decided(reason string, took time.Duration) {
	name := fmt.Sprintf("nod_decision_seconds{reason=%q}", reason)
	m.series.GetOrCreatePrometheusHistogramExt(name, decisionBuckets).Update(took.Seconds())
}

// Judged implements gate.Meter.
func (m *Metrics) Judged(result string, took time.Duration) {
	m.judging.Update(took.Seconds())
	if result != "ok" {
		m.judgeErrors(result).Inc()
	}
}

func (m *Metrics) judgeErrors(kind string) *metrics.Counter {
	return m.series.GetOrCreateCounter(fmt.Sprintf("nod_judge_errors_total{kind=%q}", kind))
}

// Waiting implements gate.Meter.
func (m *Metrics) Waiting(delta int) { m.waiting.Add(float64(delta)) }

// Backlog implements gate.Meter.
func (m *Metrics) Backlog(delta int) { m.backlog.Add(float64(delta)) }

// Receiving implements gate.Meter.
func (m *Metrics) Receiving(surface string, on bool) {
	lease := m.series.GetOrCreateGauge(fmt.Sprintf("nod_surface_lease{surface=%q}", surface), nil)
	if on {
		lease.Set(1)
	} else {
		lease.Set(0)
	}
}
