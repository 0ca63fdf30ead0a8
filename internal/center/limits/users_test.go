package limits

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"
)

func TestOneUsersQueueHoldsUpNoOneElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := NewFairSemaphore(2)
		began, finish := make(chan string, 10), make(chan struct{})
		ask := func(ctx context.Context, user string) {
			go func() {
				if release, err := turns.Wait(ctx, user); err == nil {
					began <- user
					<-finish
					release()
				}
			}()
			synctest.Wait()
		}
		expect := func(want ...string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for len(began) > 0 {
				got = append(got, <-began)
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Errorf("%v began, want %v", got, want)
			}
		}
		abandoned, abandon := context.WithCancel(t.Context())
		ask(t.Context(), "ana")
		ask(t.Context(), "ana")
		ask(abandoned, "ana")
		ask(t.Context(), "bob")
		ask(abandoned, "cy")
		ask(t.Context(), "cy")
		expect("ana", "bob")
		abandon()
		expect()
		close(finish)
		expect("ana", "cy")
		if len(turns.done) > 0 {
			t.Errorf("turns are left: %v", turns.done)
		}
	})
}
