package promises_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/xuri/excelize/v2"

	"github.com/taskcenter-go/taskcenter/internal/blob"
	"github.com/taskcenter-go/taskcenter/internal/rest"
	"github.com/taskcenter-go/taskcenter/internal/test/stacktest"
	"github.com/taskcenter-go/taskcenter/internal/test/testenv"
	"github.com/taskcenter-go/taskcenter/tasks"
)

var record = flag.String("record", "", "store this build's data as testdata/<name>, for a release that changes a format")

const lastItem = 12

type (
	run  = tasks.Run[tasks.None]
	item struct {
		N int `col:"n"`
	}
)

// archive is the owner of the stored data, so it must not change. With stopAt it
// waits there to be paused.
func archive(stopAt int) tasks.Service {
	roles := []string{"clerk"}
	reach := func(n int) error {
		if stopAt > 0 && n >= stopAt {
			return tasks.Snooze(time.Hour)
		}
		return nil
	}
	note := func(ctx context.Context, run *run, tx *tasks.Tx, n int) error {
		tx.Count("noted", 1)
		if _, err := tx.Exec(ctx, `INSERT INTO noted VALUES ($1, $2)`, run.Subject, n); err != nil {
			return err
		}
		return reach(n)
	}
	return tasks.Service{Name: "archive", Definitions: []tasks.Definition{
		tasks.Import[item, tasks.None]{Name: "import", Roles: roles, Row: func(ctx context.Context, run *run, tx *tasks.Tx, row item) error {
			if row.N%5 == 0 {
				return tasks.Reject("a multiple of five")
			}
			return note(ctx, run, tx, row.N)
		}},
		tasks.Export[item, tasks.None, int]{
			Name: "export", Roles: roles, Cursor: func(row item) int { return row.N },
			Page: func(ctx context.Context, _ *run, tx *tasks.Tx, after *int, _ int) ([]item, error) {
				rows, _ := tx.Query(ctx, `SELECT generate_series(coalesce($1, 0) + 1, $2) LIMIT 2`, after, lastItem)
				page, err := pgx.CollectRows(rows, pgx.RowToStructByPos[item])
				if err == nil && len(page) > 0 {
					err = reach(page[0].N)
				}
				return page, err
			},
		},
		tasks.Process[tasks.None]{Name: "process", Roles: roles, Pausable: true, Run: func(ctx context.Context, run *run) (any, error) {
			first, err := tasks.Step(ctx, run, "first", func(ctx context.Context, tx *tasks.Tx) (string, error) { return "kept", note(ctx, run, tx, 1) })
			if err != nil {
				return nil, err
			}
			return first, tasks.Loop(ctx, run, "rest", func(ctx context.Context, tx *tasks.Tx, after *int) (*int, error) {
				if after == nil {
					after = new(1)
				}
				if *after == lastItem {
					return nil, nil
				}
				return new(*after + 1), note(ctx, run, tx, *after+1)
			})
		}},
	}}
}

// start runs a center and a worker on the data, and migrates it as they do.
func start(t *testing.T, database, folder string, service tasks.Service) (client *rest.Client, stop func()) {
	t.Helper()
	return stacktest.Start(t, database,
		tasks.Config{DatabaseURL: database, RedisURL: testenv.Redis(t), BlobURL: blob.FolderURL(folder), BatchTime: 1, InlineRows: 1}, service)
}

func await(t *testing.T, client *rest.Client, id string, holds func(*rest.Task) bool) (task *rest.Task) {
	t.Helper()
	testenv.Eventually(t, "task "+id, func() bool {
		var err error
		task, err = client.Task(t.Context(), id)
		return err == nil && holds(task)
	})
	return task
}

// firstColumn reads a result file, leaving out its header.
func firstColumn(t *testing.T, client *rest.Client, task *rest.Task) string {
	t.Helper()
	file, err := client.Result(t.Context(), task.ID)
	must(t, err)
	defer file.Close()
	content, err := io.ReadAll(file)
	must(t, err)
	if strings.HasSuffix(task.ResultFile.Name, ".csv") {
		return strings.Join(regexp.MustCompile(`(?m)^\d+`).FindAllString(string(content), -1), " ")
	}
	book, err := excelize.OpenReader(bytes.NewReader(content))
	must(t, err)
	defer book.Close()
	columns, err := book.GetCols(book.GetSheetName(0))
	must(t, err)
	return strings.Join(columns[0][1:], " ")
}

func TestEachReleasesDataOpensAndResumes(t *testing.T) {
	t.Parallel()
	if *record != "" {
		recordRelease(t, filepath.Join("testdata", *record))
	}
	dumps, _ := filepath.Glob("testdata/*/database.sql")
	if len(dumps) == 0 {
		t.Fatal("no release is stored")
	}
	const all, accepted = "1 2 3 4 5 6 7 8 9 10 11 12", "1 2 3 4 6 7 8 9 11 12"
	imported := "COMPLETED_WITH_ERRORS 10+2 listed=2 noted=" + accepted + " file=5 10"
	want := map[string]string{
		"import csv": imported, "import xlsx": imported,
		"export csv": "COMPLETED 12+0 listed=0 noted= file=" + all, "export xlsx": "COMPLETED 12+0 listed=0 noted= file=" + all,
		"process": "COMPLETED 0+0 listed=0 noted=" + all + ` result="kept"`,
	}
	for _, dump := range dumps {
		database, folder := testenv.Postgres(t), t.TempDir()
		if output, err := exec.Command("psql", "-q", "-v", "ON_ERROR_STOP=1", "-f", dump, database).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		must(t, os.CopyFS(folder, os.DirFS(filepath.Join(filepath.Dir(dump), "files"))))
		client, _ := start(t, database, folder, archive(0))
		paused, err := rest.Collect(client.Tasks(t.Context(), map[string][]string{"status": {"PAUSED"}}), 100)
		if err != nil || len(paused) != len(want) {
			t.Fatalf("%s has %d paused tasks: %v", dump, len(paused), err)
		}
		for _, task := range paused {
			if got := resume(t, client, database, task.ID); got != want[task.Subject] {
				t.Errorf("%s, %s:\n got %s\nwant %s", dump, task.Subject, got, want[task.Subject])
			}
		}
	}
}

func resume(t *testing.T, client *rest.Client, database, id string) string {
	t.Helper()
	_, err := client.Command(t.Context(), id, tasks.CommandResume)
	must(t, err)
	task := await(t, client, id, func(task *rest.Task) bool { return task.Status.Ended() })
	listed, err := rest.Collect(client.Errors(t.Context(), id), 100)
	must(t, err)
	var noted string
	must(t, testenv.Connect(t, database).QueryRow(t.Context(),
		`SELECT coalesce(string_agg(n::text, ' ' ORDER BY n), '') FROM noted WHERE subject = $1`, task.Subject).Scan(&noted))
	got := fmt.Sprintf("%s %d+%d listed=%d noted=%s", task.Status, task.Progress.Succeeded, task.Progress.Rejected, len(listed), noted)
	if task.ResultFile == nil {
		return got + " result=" + string(task.Result)
	}
	return got + " file=" + firstColumn(t, client, task)
}

// recordRelease stores a paused task of each kind and format.
func recordRelease(t *testing.T, into string) {
	t.Helper()
	ctx, database, folder := t.Context(), testenv.Postgres(t), t.TempDir()
	_, err := testenv.Connect(t, database).Exec(ctx, `CREATE TABLE noted (subject text, n int)`)
	must(t, err)
	client, stop := start(t, database, folder, archive(7))

	text, book := bytes.NewBufferString("n\n"), excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "n"))
	for n := 1; n <= lastItem; n++ {
		fmt.Fprintln(text, n)
		must(t, book.SetCellValue("Sheet1", fmt.Sprint("A", n+1), n))
	}
	workbook, err := book.WriteToBuffer()
	must(t, err)
	launches := []rest.Launch{{Definition: "process", Subject: "process"}}
	for format, file := range map[tasks.Format]*bytes.Buffer{tasks.FormatCSV: text, tasks.FormatXLSX: workbook} {
		upload, err := client.Upload(ctx, "items."+string(format), file, int64(file.Len()))
		must(t, err)
		launches = append(launches,
			rest.Launch{Definition: "import", Subject: "import " + string(format), UploadID: upload.ID},
			rest.Launch{Definition: "export", Subject: "export " + string(format), Options: tasks.FileOptions{Format: format}})
	}
	for _, launch := range launches {
		launch.Service = "archive"
		task, err := client.Launch(ctx, launch)
		must(t, err)
		await(t, client, task.ID, func(task *rest.Task) bool { return task.Waiting })
		_, err = client.Command(ctx, task.ID, tasks.CommandPause)
		must(t, err)
		await(t, client, task.ID, func(task *rest.Task) bool { return task.Status == tasks.StatusPaused })
	}
	stop()

	dump, err := exec.Command("pg_dump", "--no-owner", "--no-privileges", database).Output()
	must(t, err)
	must(t, os.CopyFS(filepath.Join(into, "files"), os.DirFS(folder)))
	// Older builds of psql do not know these two commands.
	dump = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|)\n`).ReplaceAll(dump, nil)
	must(t, os.WriteFile(filepath.Join(into, "database.sql"), dump, 0o600))
}
