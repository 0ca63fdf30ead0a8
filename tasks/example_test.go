package tasks_test

import (
	"errors"
	"fmt"

	"github.com/taskcenter-go/taskcenter/tasks"
)

func ExampleText() {
	field := tasks.Text{"en": "amount", "es": "valor"}
	message := tasks.Text{"en": "The %s is over %d.", "es": "El %s supera %d."}.With(field, 100)
	fmt.Println(message.In("es-CO"))
	fmt.Println(message.In("de"))
	// Output:
	// El valor supera 100.
	// The amount is over 100.
}

func ExampleRefusal() {
	err := tasks.Forbid("Period %s is locked.", "2026-10")
	if refusal, ok := errors.AsType[*tasks.Refusal](err); ok {
		fmt.Println(errors.Is(err, tasks.ErrForbidden), refusal.Code, refusal.Message)
	}
	// Output: true forbidden Period 2026-10 is locked.
}

func ExampleActor_CanSee() {
	clerk := tasks.Actor{Tenant: "acme", Company: "north", ID: "7"}
	admin := tasks.Actor{Tenant: "acme", ID: "1", Roles: []string{tasks.RoleAdmin}}
	fmt.Println(admin.CanSee(clerk), clerk.CanSee(admin))
	// Output: true false
}
