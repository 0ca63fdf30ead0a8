package main

import (
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
)

// line is a row of lines.import and of lines.export. A nil field is an empty cell.
type line struct {
	Code       string           `col:"code,required,key" alias:"cod,rubro,шифр"`
	Name       string           `col:"name,required" alias:"descripción,название,имя"`
	CostCenter string           `col:"cost_center" alias:"cost centre,centro de costos,centro de coste,centro,цфо"`
	Amount     *decimal.Decimal `col:"amount" alias:"monto,importe"`
	ValidFrom  *time.Time       `col:"valid_from,date" alias:"válido desde,desde,fecha,дата"`
	Active     *bool            `col:"active" alias:"activa,активен,активно"`
}

func nullIfEmpty(text string) pgtype.Text { return pgtype.Text{String: text, Valid: text != ""} }

func date(t *time.Time) pgtype.Date {
	if t == nil {
		return pgtype.Date{}
	}
	return pgtype.Date{Time: *t, Valid: true}
}
