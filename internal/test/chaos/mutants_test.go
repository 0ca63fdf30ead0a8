package chaos

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// patch replaces a text that a file of the module has exactly once.
type patch struct{ file, from, to string }

// mutants are workers with a guarantee taken out, each with a fault that finds it.
var mutants = []struct {
	name    string
	fault   fault
	patches []patch
}{{
	// Each layer of the fence stops a woken holder by itself, so all have to go.
	name: "no epoch check", fault: freezeInTransaction,
	patches: []patch{
		{"internal/owner/engine/commit.go", "if ed.Epoch != a.claim.Epoch {", "if false {"},
		{"internal/owner/engine/commit.go", "if ed.CheckpointNo != a.run.CheckpointNo {", "if false {"},
		{"internal/owner/store/lease.go", "SELECT pg_terminate_backend(pid) FROM", "SELECT pid FROM"},
		{"internal/owner/engine/watch.go", "a.stopNow(errs.Lost)", ""},
		{"internal/owner/engine/lease.go", "a.stopNow(errs.Outage)", "_ = errs.Outage"},
	},
}, {
	// The rows commit first, and the checkpoint follows in a statement of its own.
	name: "checkpoint outside the transaction", fault: loseCommitAnswers,
	patches: []patch{
		{"internal/owner/engine/commit.go", "err = tx.Commit(ctx)", ""},
		{"internal/owner/engine/commit.go", "var next store.Checkpoint", "if err := tx.Commit(ctx); err != nil { return err }; var next store.Checkpoint"},
	},
}}

// TestLongMutants shows that the checker can fail.
func TestLongMutants(t *testing.T) {
	requireLong(t)
	for _, mutant := range mutants {
		t.Run(mutant.name, func(t *testing.T) {
			r := round{ledger: buildPatched(t, mutant.patches), lanes: []lane{{time.Second, []fault{mutant.fault}}}, passes: 6, patience: 20 * time.Second}
			// A fault may hit an export, or a task that is then cancelled, so one round may not do.
			for r.seed = 1; r.seed <= 3; r.seed++ {
				found := tally{}
				t.Run(fmt.Sprint("seed ", r.seed), func(t *testing.T) {
					for _, f := range r.play(t).findings {
						found[string(f.breach)]++
					}
					t.Logf("the checker found:%v", found)
				})
				if found[string(rowDoubled)] > 0 {
					return
				}
			}
			t.Error("the checker found no doubled row")
		})
	}
}

// TestMutantsFit fails as soon as the source moves away from a patch.
func TestMutantsFit(t *testing.T) {
	for _, mutant := range mutants {
		patchedSources(t, mutant.patches)
	}
}

// patchedSources returns the new text of each file, by its absolute path.
func patchedSources(t *testing.T, patches []patch) map[string]string {
	sources := map[string]string{}
	for _, p := range patches {
		path, err := filepath.Abs(filepath.Join("..", "..", "..", p.file))
		if err != nil {
			t.Fatal(err)
		}
		if sources[path] == "" {
			source, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sources[path] = string(source)
		}
		if count := strings.Count(sources[path], p.from); count != 1 {
			t.Fatalf("%s has %q %d times, not once; bring the mutant up to date", p.file, p.from, count)
		}
		sources[path] = strings.Replace(sources[path], p.from, p.to, 1)
	}
	return sources
}

// buildPatched builds the ledger with an overlay, which leaves the source as it is.
func buildPatched(t *testing.T, patches []patch) string {
	write := func(name string, content []byte) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replace := map[string]string{}
	for path, source := range patchedSources(t, patches) {
		replace[path] = write(filepath.Base(path), []byte(source))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "ledger")
	if out, err := exec.Command("go", "build", "-overlay", write("overlay.json", overlay), "-o", program, "./ledger").CombinedOutput(); err != nil {
		t.Fatalf("build the mutant: %v\n%s", err, out)
	}
	return program
}
