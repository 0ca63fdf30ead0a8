package main

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	megabyte = 1_000_000
	// memoryLimit holds for the worker and for the center.
	memoryLimit = 150 * megabyte
)

// finding is a row of the table.
type finding struct {
	name, work         string
	reference, product string
	ratio              float64
	memory             memory
	targets            []target
}

type target struct {
	text    string
	verdict string
}

func judge(met bool, format string, args ...any) target {
	t := target{text: fmt.Sprintf(format, args...), verdict: "**missed**"}
	if met {
		t.verdict = "met"
	}
	return t
}

func atMost(ratio, limit float64) target { return judge(ratio <= limit, "≤ %g×", limit) }

func atLeast(ratio, limit float64) target { return judge(ratio >= limit, "≥ %g×", limit) }

func memoryUnder(peak memory, limit int64) target {
	t := judge(peak.larger() < limit, "RSS < %s", megabytes(limit))
	if peak.larger() == 0 {
		t.verdict = "not measured"
	}
	return t
}

// timeAgainst compares times, where the product may take limit times as long.
func timeAgainst(work, peerName string, peer, product series, limit float64, more ...target) finding {
	ratio := product.over(peer)
	return finding{
		work: work, reference: peerName + ", " + duration(peer.median()), product: duration(product.median()),
		ratio: ratio, memory: product.peak(), targets: append([]target{atMost(ratio, limit)}, more...),
	}
}

// memoryOf reports work that has a limit on memory and no peer.
func memoryOf(work string, product series, limit int64) finding {
	return finding{work: work, product: duration(product.median()), memory: product.peak(), targets: []target{memoryUnder(product.peak(), limit)}}
}

func latency(work string, times []time.Duration, peak memory, limit time.Duration) finding {
	return finding{
		work: work, product: fmt.Sprintf("p95 %s, median %s, of %s", duration(p95(times)), duration(median(times)), count(len(times))),
		memory: peak, targets: []target{judge(p95(times) <= limit, "p95 ≤ %s", duration(limit))},
	}
}

func table(findings []finding) string {
	var text strings.Builder
	text.WriteString("| case | work | reference | Task Center | ratio | worker RSS | center RSS | target |\n|---|---|---|---|--:|--:|--:|---|\n")
	for _, f := range findings {
		var ratio string
		if f.ratio != 0 {
			ratio = fmt.Sprintf("%.2f×", f.ratio)
		}
		var targets []string
		for _, t := range f.targets {
			targets = append(targets, t.text+": "+t.verdict)
		}
		for _, cell := range []string{
			"`" + f.name + "`", f.work, f.reference, f.product, ratio, megabytes(f.memory.worker), megabytes(f.memory.center), strings.Join(targets, "; "),
		} {
			text.WriteString("| " + cmp.Or(cell, "–") + " ")
		}
		text.WriteString("|\n")
	}
	return text.String()
}

func duration(d time.Duration) string {
	if d >= time.Second {
		return humanize.FtoaWithDigits(d.Round(10*time.Millisecond).Seconds(), 2) + " s"
	}
	return fmt.Sprintf("%.3g ms", min(d.Seconds()*1000, 999))
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	if bytes < 10*megabyte {
		return fmt.Sprintf("%.1f MB", float64(bytes)/megabyte)
	}
	return fmt.Sprintf("%d MB", bytes/megabyte)
}

func count(n int) string { return humanize.Comma(int64(n)) }

func rate(n int, s series) string { return count(int(float64(n)/s.median().Seconds())) + "/s" }
