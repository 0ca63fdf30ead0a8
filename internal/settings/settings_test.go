package settings_test

import (
	"strings"
	"testing"
	"time"

	"github.com/taskcenter-go/taskcenter/internal/settings"
	"github.com/taskcenter-go/taskcenter/tasks"
)

func TestAFieldBeatsItsVariableWhichBeatsItsDefault(t *testing.T) {
	t.Setenv("TASKS_CONCURRENCY", "7")
	t.Setenv("TASKS_MAX_COLUMNS", "9")
	t.Setenv("TASKS_LEASE", "")
	config := tasks.Config{Concurrency: 3}
	if err := settings.Fill(&config); err != nil {
		t.Fatal(err)
	}
	if config.Concurrency != 3 || config.MaxColumns != 9 || config.Lease != 15*time.Second {
		t.Errorf("filled as %+v", config)
	}
}

func TestABadValueIsNamed(t *testing.T) {
	for _, value := range []string{"-1", "two", "0"} {
		t.Setenv("TASKS_CONCURRENCY", value)
		if err := settings.Fill(&tasks.Config{}); err == nil || !strings.Contains(err.Error(), "Concurrency") || !strings.Contains(err.Error(), value) {
			t.Errorf("%s: %v", value, err)
		}
	}
}
