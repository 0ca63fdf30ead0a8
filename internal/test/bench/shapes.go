package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
)

const linesPerInvoice = 3

func benchShapes(ctx context.Context, s *site) ([]finding, error) {
	n := s.rows(100_000)
	items := importing{definition: "items.import", path: s.path("items.csv"), succeeded: int64(n)}
	invoices := importing{definition: "invoices.import", path: s.path("invoices.csv"), succeeded: int64(n * linesPerInvoice)}
	if err := errors.Join(writeChart(items.path, n), writeInvoices(invoices.path, n)); err != nil {
		return nil, err
	}
	into := func(table string, i importing) contender {
		return s.filling(i.definition,
			func(ctx context.Context) (sample, error) { return s.timeImport(ctx, i) },
			func(ctx context.Context) error { return s.expect(ctx, i.succeeded, `SELECT count(*) FROM `+table) })
	}
	// Only memory is at stake, and it varies little.
	results, err := inTurn(ctx, max(s.Reps/3, 1), into("budget.items", items), into("budget.invoice_lines", invoices))
	if err != nil {
		return nil, err
	}
	return []finding{
		memoryOf("a shuffled chart of "+count(n)+" items", results[0], memoryLimit),
		memoryOf(fmt.Sprintf("%s invoices of %d lines", count(n), linesPerInvoice), results[1], memoryLimit),
	}, nil
}

// writeChart writes a tree with five children to an item, in random order.
func writeChart(path string, items int) error {
	return writeFile(path, func(w io.Writer) error {
		fmt.Fprintln(w, "code,name,parent_code")
		for _, i := range rand.New(rand.NewPCG(3, 3)).Perm(items) {
			var parent string
			if i > 0 {
				parent = fmt.Sprintf("I%07d", (i-1)/5)
			}
			fmt.Fprintf(w, "I%07d,Item %d,%s\n", i, i, parent)
		}
		return nil
	})
}

func writeInvoices(path string, invoices int) error {
	return writeFile(path, func(w io.Writer) error {
		fmt.Fprintln(w, "number,customer,issued_on,description,quantity,unit_price")
		for i, l := range lines(invoices * linesPerInvoice) {
			invoice := i / linesPerInvoice
			fmt.Fprintf(w, "F%07d,Customer %d,2026-10-01,Article %s,%d,%s\n", invoice, invoice%1000, l.code, l.center, l.amount())
		}
		return nil
	})
}
