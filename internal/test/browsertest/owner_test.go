package browsertest

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/taskcenter-go/taskcenter/tasks"
)

// The owner of these tests is a small budget service, whose handlers stop
// wherever a test tells them to.

const schema = `
	CREATE TABLE centers (code text PRIMARY KEY);
	INSERT INTO centers VALUES ('CC01');
	CREATE TABLE products (code text PRIMARY KEY, since date, active boolean NOT NULL, seen_by text);
	CREATE TABLE orders (number text, item text, state text, pin text);
	CREATE TABLE lines (code text PRIMARY KEY, name text NOT NULL, center text, amount numeric CHECK (amount >= 0))`

// markup would raise a console error, and add an element, if it were ever parsed.
const markup = `<img src=x onerror=console.error(1)>`

type line struct {
	Code   string           `col:"code,required"`
	Name   string           `col:"name,required"`
	Center string           `col:"center"`
	Amount *decimal.Decimal `col:"amount"`
}

type center struct {
	Code string `col:"code,required"`
}

type product struct {
	Code  string     `col:"code,required"`
	Since *time.Time `col:"since,date"`
}

type orderLine struct {
	Number string `col:"number,required"`
	Item   string `col:"item,required"`
	State  string `col:"state" enum:"open,closed"`
	Pin    string `col:"pin,sensitive"`
}

type exportParams struct {
	Center string `json:"center,omitempty"`
}

type importParams struct {
	Mode string `json:"mode,omitempty" jsonschema:"enum=insert,enum=upsert,default=insert"`
}

type closeParams struct {
	Period  string           `json:"period"            jsonschema:"required,pattern=^\\d{4}-\\d{2}$,example=2026-10"`
	Copies  int              `json:"copies,omitempty"  jsonschema:"minimum=1,maximum=9,default=1"`
	Reserve *decimal.Decimal `json:"reserve,omitempty"`
	PostAt  *time.Time       `json:"post_at,omitempty"`
	Final   bool             `json:"final,omitempty"`
	Centers []string         `json:"centers,omitempty" jsonschema:"maxItems=1"`
	Notice  struct {
		Text string `json:"text,omitempty"`
	} `json:"notice"`
}

func text(en, ru string) tasks.Text { return tasks.Text{"en": en, "ru": ru} }

var labels = map[string]tasks.Text{
	"code": text("Code", "Код"), "name": text("Name", "Название"), "center": text("Cost centre", "Центр затрат"),
	"amount": text("Amount", "Сумма"), "created": text("Created", "Создано"), "mode": text("Existing codes", "Существующие коды"),
	"mode.insert": text("Reject them", "Отклонять"), "mode.upsert": text("Update them", "Обновлять"),
	"state.open": text("Open", "Открыт"), "state.closed": text("Closed", "Закрыт"),
	"period": text("Period", "Период"), "centers": text("Cost centres", "Центры затрат"),
}

// gate holds handlers up, or fails them, from a row or step on.
type gate struct {
	mu      sync.Mutex
	from    int64
	failure error
	opened  chan struct{}
}

func (g *gate) set(from int64, failure error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.opened != nil {
		close(g.opened)
	}
	g.from, g.failure, g.opened = from, failure, make(chan struct{})
}

func (g *gate) holdFrom(place int64) { g.set(place, nil) }

func (g *gate) open() { g.set(0, nil) }

func (g *gate) pass(ctx context.Context, place int64) error {
	for {
		g.mu.Lock()
		from, failure, opened := g.from, g.failure, g.opened
		g.mu.Unlock()
		switch {
		case from == 0 || place < from:
			return nil
		case failure != nil:
			return failure
		}
		select {
		case <-opened:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func budget(g *gate) tasks.Service {
	roles := []string{"budget"}
	return tasks.Service{Name: "budget", Definitions: []tasks.Definition{
		tasks.Import[line, importParams]{
			Name: "lines.import", Title: text("Import budget lines", "Импорт статей бюджета"), Labels: labels, Roles: roles,
			AllowDryRun: true,
			Row: func(ctx context.Context, _ *tasks.Run[importParams], tx *tasks.Tx, l line) error {
				if err := g.pass(ctx, tx.RowNumber()); err != nil {
					return err
				}
				return insertLine(ctx, tx, l)
			},
		},
		tasks.Import[center, struct{}]{
			Name: "centers.import", Title: text("Import cost centres", "Импорт центров затрат"), Labels: labels, Roles: roles,
			Row: func(ctx context.Context, _ *tasks.Run[struct{}], tx *tasks.Tx, c center) error {
				_, err := tx.Exec(ctx, `INSERT INTO centers VALUES ($1)`, c.Code)
				return err
			},
		},
		tasks.Import[line, struct{}]{
			Name: "journal.import", Title: text("Import a journal", "Импорт журнала"), Labels: labels, Roles: roles, Atomic: true,
			Row: func(ctx context.Context, _ *tasks.Run[struct{}], tx *tasks.Tx, l line) error {
				return insertLine(ctx, tx, l)
			},
		},
		productList(g), yearEnd(g), yearEndPart(g), stock,
		tasks.Import[orderLine, struct{}]{
			Name: "orders.import", Title: text("Import orders", "Импорт заказов"), Labels: labels, Roles: roles, GroupBy: []string{"number"},
			Group: func(ctx context.Context, _ *tasks.Run[struct{}], tx *tasks.Tx, order *tasks.Batch[orderLine]) error {
				for _, l := range order.Rows {
					if _, err := tx.Exec(ctx, `INSERT INTO orders VALUES ($1, $2, $3, $4)`, l.Number, l.Item, l.State, l.Pin); err != nil {
						return err
					}
				}
				return nil
			},
		},
		tasks.Export[line, exportParams, string]{
			Name: "lines.export", Title: text("Export budget lines", "Экспорт статей бюджета"), Labels: labels, Roles: roles,
			Cursor: func(l line) string { return l.Code },
			Page: func(ctx context.Context, run *tasks.Run[exportParams], tx *tasks.Tx, after *string, limit int) ([]line, error) {
				rows, _ := tx.Query(ctx, `SELECT * FROM lines WHERE code > coalesce($1, '') AND $3 IN ('', center) ORDER BY code LIMIT $2`,
					after, limit, run.Params.Center)
				return pgx.CollectRows(rows, pgx.RowToStructByPos[line])
			},
		},
		tasks.Process[closeParams]{
			Name: "period.close", Title: text("Close a period", "Закрытие периода"), Labels: labels, Roles: roles,
			UniqueKey: func(_ tasks.Actor, p closeParams) string { return p.Period },
			Run: func(ctx context.Context, run *tasks.Run[closeParams]) (any, error) {
				run.Log(slog.LevelWarn, tasks.Text{"en": "Notice: " + run.Params.Notice.Text})
				run.SetStage(text("Totalling", "Подсчёт итогов"))
				run.SetProgress(1, 4)
				return map[string]string{"closing_id": "C-" + run.Params.Period}, g.pass(ctx, lastPlace)
			},
		},
	}}
}

// productList takes its file as the complete list, and deactivates what that lacks.
func productList(g *gate) tasks.Definition {
	return tasks.Import[product, struct{}]{
		Name: "products.import", Title: text("Import the product list", "Импорт списка товаров"), Labels: labels, Roles: []string{"budget"},
		WholeFile: true, MaxErrors: new(int64(5)),
		Row: func(ctx context.Context, run *tasks.Run[struct{}], tx *tasks.Tx, p product) error {
			_, err := tx.Exec(ctx, `INSERT INTO products VALUES ($1, $2, true, $3)
				ON CONFLICT (code) DO UPDATE SET since = $2, active = true, seen_by = $3`, p.Code, p.Since, run.ID)
			return err
		},
		After: func(ctx context.Context, run *tasks.Run[struct{}]) error {
			if err := g.pass(ctx, lastPlace); err != nil || run.Rejected() > 0 {
				return err
			}
			_, err := tasks.Step(ctx, run, "deactivate", func(ctx context.Context, tx *tasks.Tx) (int64, error) {
				done, err := tx.Exec(ctx, `UPDATE products SET active = false WHERE seen_by IS DISTINCT FROM $1`, run.ID)
				return done.RowsAffected(), err
			})
			return err
		},
	}
}

// lastPlace is where a process or an import's final steps are, so that any closed gate holds it.
const lastPlace = 1 << 40

func insertLine(ctx context.Context, tx *tasks.Tx, l line) error {
	inserted, err := tx.Exec(ctx, `
		INSERT INTO lines SELECT $1, $2, $3::text, $4 WHERE $3 = '' OR EXISTS (SELECT FROM centers WHERE code = $3)`,
		l.Code, l.Name, l.Center, l.Amount)
	if err != nil {
		return err
	}
	if inserted.RowsAffected() == 0 {
		message := text("Cost centre %s does not exist.", "Центра затрат %s не существует.")
		return &tasks.Rejection{Code: "unknown_center", Column: "center", Message: message.With(l.Center), Suggestions: []string{"CC01"}}
	}
	tx.Count("created", 1)
	return nil
}

// cleanLines is a file of good rows, whose codes start with the prefix.
func cleanLines(prefix string, rows int) string {
	var file strings.Builder
	file.WriteString("code,name,center,amount\n")
	for i := range rows {
		fmt.Fprintf(&file, "%s%05d,Line %d,CC01,%d\n", prefix, i, i, i)
	}
	return file.String()
}
