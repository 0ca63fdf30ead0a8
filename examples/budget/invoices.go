package main

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// invoiceLine is one row of an invoice. Rows after its first may leave the
// invoice's own columns empty.
type invoiceLine struct {
	Number      string          `col:"number" alias:"invoice,factura,счёт"`
	Customer    string          `col:"customer"`
	IssuedOn    *time.Time      `col:"issued_on,date" alias:"date"`
	Description string          `col:"description,required" alias:"item,concepto,товар"`
	Quantity    decimal.Decimal `col:"quantity,required"`
	UnitPrice   decimal.Decimal `col:"unit_price,required" alias:"price,precio"`
}

var (
	missingOnFirstRow = tasks.Text{
		"en": "An invoice's first row needs this value.",
		"es": "La primera fila de una factura necesita este valor.",
		"ru": "В первой строке счёта это значение обязательно.",
	}
	differsWithinInvoice = tasks.Text{
		"en": "This value differs from that of the invoice's first row.",
		"es": "Este valor difiere del de la primera fila de la factura.",
		"ru": "Это значение отличается от значения в первой строке счёта.",
	}
)

// importInvoices gets whole invoices: each goes in, or is rejected, with all its rows.
var importInvoices = tasks.Import[invoiceLine, tasks.None]{
	Name:        "invoices.import",
	Title:       tasks.Text{"en": "Import invoices", "es": "Importar facturas", "ru": "Импорт счетов"},
	Labels:      labels,
	Roles:       budgetRole,
	AllowDryRun: true,
	GroupBy:     []string{"number"},
	Group: func(ctx context.Context, run *tasks.Run[tasks.None], tx *tasks.Tx, invoice *tasks.Batch[invoiceLine]) error {
		if i, rejection := checkInvoice(invoice.Rows); rejection != nil {
			invoice.Reject(i, rejection)
			return nil
		}
		tenant, company, head := run.Actor.Tenant, run.Actor.Company, invoice.Rows[0]
		var inserts pgx.Batch
		inserts.Queue(`INSERT INTO budget.invoices VALUES ($1, $2, $3, $4, $5)`, tenant, company, head.Number, head.Customer, head.IssuedOn)
		for i, row := range invoice.Rows {
			inserts.Queue(`INSERT INTO budget.invoice_lines VALUES ($1, $2, $3, $4, $5, $6, $7)`,
				tenant, company, head.Number, i+1, row.Description, row.Quantity, row.UnitPrice)
		}
		tx.Count("invoices", 1)
		results := tx.SendBatch(ctx, &inserts)
		defer results.Close()
		for statement := range inserts.Len() {
			if _, err := results.Exec(); err != nil {
				// Only the handler knows which row a statement was for. The first two are for the first row.
				invoice.Reject(max(statement-1, 0), err)
				return err
			}
		}
		return results.Close()
	},
}

// checkInvoice returns the row at fault, if any.
func checkInvoice(rows []invoiceLine) (int, *tasks.Rejection) {
	head := rows[0]
	switch {
	case head.Number == "":
		return 0, &tasks.Rejection{Code: "required", Column: "number", Message: missingOnFirstRow}
	case head.Customer == "":
		return 0, &tasks.Rejection{Code: "required", Column: "customer", Message: missingOnFirstRow}
	}
	for i, row := range rows {
		switch {
		case row.Customer != "" && row.Customer != head.Customer:
			return i, &tasks.Rejection{Code: "inconsistent", Column: "customer", Message: differsWithinInvoice}
		case row.IssuedOn != nil && (head.IssuedOn == nil || !row.IssuedOn.Equal(*head.IssuedOn)):
			return i, &tasks.Rejection{Code: "inconsistent", Column: "issued_on", Message: differsWithinInvoice}
		}
	}
	return 0, nil
}
