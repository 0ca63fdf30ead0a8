package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/test/bench/workload"
)

const lineColumns = "code,name,cost_center,amount,valid_from,active"

var topics = []string{"Cleaning", "Water", "Office supplies", "Travel", "Software licences", "Papelería", "Аренда", "Rent, offices"}

// line is a made-up row of budget.lines.
type line struct {
	code      string
	topic     int
	center    int
	cents     int64
	validFrom time.Time
	active    bool
	// unit follows the amount.
	unit string
}

func (l line) amount() string { return fmt.Sprintf("%.2f%s", float64(l.cents)/100, l.unit) }

// lines yields the same n rows each time, by ascending code.
func lines(n int) iter.Seq2[int, line] {
	return func(yield func(int, line) bool) {
		random := rand.New(rand.NewPCG(1, 1))
		for i := range n {
			if !yield(i, line{
				code: fmt.Sprintf("L%08d", i), topic: random.IntN(len(topics)), center: 1 + random.IntN(50), cents: 1 + random.Int64N(10_000_000),
				validFrom: time.Date(2026, 1, 1+random.IntN(365), 0, 0, 0, 0, time.UTC), active: random.IntN(10) > 0,
			}) {
				return
			}
		}
	}
}

// lineFile is a file for lines.import, with what importing it must give.
type lineFile struct {
	path     string
	good     workload.Total
	rejected int64
}

// The ways to spoil a row: for the handler, for the table's check alone, and for the parser.
func unknownCenter(l *line)    { l.center = 99 }
func negativeAmount(l *line)   { l.cents = -l.cents }
func unreadableAmount(l *line) { l.unit = "?" }

// writeLines writes a CSV of good rows.
func (s *site) writeLines(name string, n int) (lineFile, error) {
	return s.writeSpoilt(name, n, n, nil)
}

// writeSpoilt applies spoil, unless it is nil, to one row in every so many, at a random place.
func (s *site) writeSpoilt(name string, n, every int, spoil func(*line)) (lineFile, error) {
	file := lineFile{path: s.path(name + ".csv")}
	random := rand.New(rand.NewPCG(2, 2))
	err := writeFile(file.path, func(w io.Writer) error {
		fmt.Fprintln(w, lineColumns)
		var spoilt int
		for i, l := range lines(n) {
			if i%every == 0 {
				spoilt = i + random.IntN(every)
			}
			if spoil != nil && i == spoilt {
				spoil(&l)
				file.rejected++
			} else {
				file.good.Add(l.cents)
			}
			topic := topics[l.topic]
			if strings.Contains(topic, ",") {
				topic = `"` + topic + `"`
			}
			fmt.Fprintf(w, "%s,%s,CC%02d,%s,%s,%t\n", l.code, topic, l.center, l.amount(), l.validFrom.Format(time.DateOnly), l.active)
		}
		return nil
	})
	return file, err
}

// split writes the file's rows to n files, each with the header.
func (f lineFile) split(n int) ([]lineFile, error) {
	content, err := os.ReadFile(f.path)
	if err != nil {
		return nil, err
	}
	rows := slices.Collect(bytes.Lines(content))[1:]
	var parts []lineFile
	for some := range slices.Chunk(rows, (len(rows)+n-1)/n) {
		part := lineFile{path: fmt.Sprint(f.path, ".", len(parts))}
		err = errors.Join(err, writeFile(part.path, func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "%s\n%s", lineColumns, bytes.Join(some, nil))
			return err
		}))
		parts = append(parts, part)
	}
	return parts, err
}

// writeFile reports the errors of write's writer, so write need not. It syncs, so
// that no timed run shares the disk with the file's write-back.
func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<20)
	return errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close())
}

func (s *site) hasLines(want int) func(context.Context) error {
	return func(ctx context.Context) error {
		return s.expect(ctx, int64(want), `SELECT count(*) FROM budget.lines`)
	}
}

// holds checks that the table has the file's good rows, as the clerk's, and no others.
func (s *site) holds(ctx context.Context, file lineFile) error {
	var got workload.Total
	err := s.db.QueryRow(ctx, `
		SELECT count(*), coalesce(sum(amount * 100) FILTER (WHERE tenant = $1 AND company = $2), 0)::bigint FROM budget.lines`,
		clerk.Tenant, clerk.Company).Scan(&got.Rows, &got.Cents)
	if err != nil {
		return err
	}
	return same("the table", got, file.good)
}
