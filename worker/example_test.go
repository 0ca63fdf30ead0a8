package worker_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
	"github.com/taskcenter-go/taskcenter/worker"
	"github.com/taskcenter-go/taskcenter/worker/enqueue"
)

// exampleConfig stands for Config{}, with the three URLs in the environment.
var exampleConfig = testenv.ExampleConfig

// A worker runs a process in steps, which a client launches and waits for.
func ExampleRun() {
	type Params struct {
		UpTo int `json:"up_to"`
	}
	sum := tasks.Process[Params]{
		Name: "sum",
		Run: func(ctx context.Context, run *tasks.Run[Params]) (any, error) {
			return tasks.Step(ctx, run, "add", func(ctx context.Context, tx *tasks.Tx) (total int, err error) {
				err = tx.QueryRow(ctx, `SELECT sum(n) FROM generate_series(1, $1) n`, run.Params.UpTo).Scan(&total)
				return total, err
			})
		},
	}
	service := tasks.Service{Name: "maths", Definitions: []tasks.Definition{sum}}

	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- worker.Run(ctx, exampleConfig(), service) }()

	client, err := enqueue.New(ctx, exampleConfig(), service)
	if err != nil {
		log.Fatal(err)
	}
	actor := tasks.Actor{Tenant: "acme", ID: "7"}
	task, err := client.Launch(ctx, actor, sum.With(Params{UpTo: 100}))
	if err == nil {
		task, err = client.Wait(ctx, actor, task.ID)
	}
	fmt.Println(task.Status, string(task.Result), err)

	client.Close()
	stop()
	<-stopped
	// Output: COMPLETED 5050 <nil>
}

// A small import needs no worker: it runs within Launch.
func Example_smallImport() {
	type Stock struct {
		SKU   string `col:"sku,required"`
		Units int    `col:"units"`
	}
	stock := tasks.Import[Stock, tasks.None]{
		Name: "stock.import",
		Row: func(_ context.Context, _ *tasks.Run[tasks.None], tx *tasks.Tx, row Stock) error {
			if row.Units < 0 {
				return tasks.Reject("Stock cannot be negative.")
			}
			tx.Count("units", int64(row.Units))
			return nil
		},
	}
	ctx, actor := context.Background(), tasks.Actor{Tenant: "acme", ID: "7"}
	client, err := enqueue.New(ctx, exampleConfig(), tasks.Service{Name: "inventory", Definitions: []tasks.Definition{stock}})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()

	file := tasks.File{Name: "stock.csv", Body: strings.NewReader("sku,units\nA,5\nB,-1\nC,7\n")}
	task, err := client.Launch(ctx, actor, stock.With(tasks.None{}, file))
	fmt.Println(task.Status, task.Counts, err)
	rejected, _ := client.RejectedRows(ctx, actor, task.ID, 0, 10)
	for _, row := range rejected {
		fmt.Println("row", row.Row, row.Message)
	}
	// Output:
	// COMPLETED_WITH_ERRORS map[units:12] <nil>
	// row 3 Stock cannot be negative.
}
