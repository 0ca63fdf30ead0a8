package browsertest

import (
	"context"
	"io"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/taskcenter-go/taskcenter/tasks"
)

type month struct {
	N int64 `json:"n"`
}

func yearEndPart(g *gate) tasks.Process[month] {
	return tasks.Process[month]{Name: "year.month", Title: text("Close a month", "Закрытие месяца"), Run: func(ctx context.Context, run *tasks.Run[month]) (any, error) {
		return nil, g.pass(ctx, run.Params.N)
	}}
}

func yearEnd(g *gate) tasks.Definition {
	return tasks.Process[tasks.None]{Name: "year.end", Title: text("Year end", "Закрытие года"), Roles: []string{"controller"}, Run: func(ctx context.Context, run *tasks.Run[tasks.None]) (any, error) {
		_, err := tasks.Step(ctx, run, "months", func(ctx context.Context, tx *tasks.Tx) (_ tasks.None, err error) {
			for n := int64(1); n <= 3 && err == nil; n++ {
				_, err = tx.LaunchChild(ctx, yearEndPart(g).With(month{n}))
			}
			return tasks.None{}, err
		})
		if err != nil {
			return nil, err
		}
		return nil, run.WriteResultFile(ctx, "year.csv", func(w io.Writer) error { _, err := io.WriteString(w, "closed"); return err })
	}}
}

func TestAJobWithSubtasksIsOneRowAndCanBeShared(t *testing.T) {
	parallel(t)
	s := newStack(t)
	owner := ana
	owner.Roles = []string{"controller"}
	colleague := owner
	colleague.ID, colleague.Name = "ivan", "Ivan Petrov"
	user, other := s.signIn(owner), s.signIn(colleague)

	s.gate.holdFrom(3)
	id := s.launch(owner, "year.end", object{})
	user.visit("#/running")
	user.see("main .task", "Subtasks ended: 2 of 3")
	user.see("nav a", "Running 1")
	user.see("nav a", "Finished 0")
	user.seeNo("main .task", "Close a month")
	user.seeNo(".notice", "")

	other.visit("#/running")
	other.click("button", "Shared with me")
	other.see(".placeholder", "No shared tasks here")
	user.click("main .task a", "Year end")
	user.click("dialog label", "Share with the role “controller”")
	user.until(`probe.all("dialog input[type=checkbox]")[0].checked`)
	other.see("main .task", "Ana Ruiz · Shared with controller")
	other.seeNo("main .task button", "Cancel")
	other.audit("shared-list")

	user.click("dialog nav a", "Subtasks")
	user.until(`probe.all("dialog .task").length === 3`)
	user.audit("subtasks")
	user.press(kb.Escape)
	s.gate.open()
	user.see(".notice", "Subtasks: 3")
	user.until(`probe.all(".notice").length === 1`)

	other.click("nav a", "Finished 1")
	if _, content := other.download("Download"); content != "closed" {
		t.Errorf("the colleague got %q", content)
	}
	user.visit("#/finished?task=" + id)
	user.click("dialog label", "Share with the role “controller”")
	other.see(".placeholder", "No shared tasks here")
}
