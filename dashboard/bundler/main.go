// Command bundler builds dashboard/bundle from dashboard/assets, and lists the
// checksums of both in dashboard/bundle.sum. `go generate ./dashboard` runs it.
//
// It is a module of its own, so that esbuild is in no program's dependencies.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/evanw/esbuild/pkg/api"
)

func main() {
	if err := errors.Join(os.Chdir(".."), run()); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	styles, err := build(api.BuildOptions{EntryPoints: []string{"assets/styles/elements.css"}})
	if err != nil {
		return err
	}
	stylesLiteral, err := json.Marshal(string(styles[0].Contents))
	if err != nil {
		return err
	}
	files, err := build(api.BuildOptions{
		EntryPoints: []string{"assets/page.js", "assets/elements.js", "assets/messages/*.js", "assets/styles/page.css", "assets/icon.svg"},
		Define:      map[string]string{"ELEMENT_STYLES": string(stylesLiteral)},
		Loader:      map[string]api.Loader{".svg": api.LoaderCopy},
		Format:      api.FormatESModule,
		Splitting:   true,
		// Minified names differ between builds, so the hash keeps two builds' chunks apart.
		ChunkNames: "[name]-[hash]",
	})
	if err != nil {
		return err
	}
	if err := os.RemoveAll("bundle"); err != nil {
		return err
	}
	for _, file := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file.Path), 0o750), os.WriteFile(file.Path, file.Contents, 0o600)); err != nil {
			return err
		}
	}
	return writeChecksums("bundle.sum", "assets", "bundle", "bundler")
}

func build(options api.BuildOptions) ([]api.OutputFile, error) {
	options.Bundle, options.Outbase, options.Outdir = true, "assets", "bundle"
	options.MinifyWhitespace, options.MinifyIdentifiers, options.MinifySyntax = true, true, true
	options.Charset, options.LogLevel = api.CharsetUTF8, api.LogLevelWarning
	options.Engines = []api.Engine{
		{Name: api.EngineChrome, Version: "123"}, {Name: api.EngineFirefox, Version: "125"}, {Name: api.EngineSafari, Version: "17.5"},
	}
	result := api.Build(options)
	if len(result.Errors)+len(result.Warnings) > 0 {
		return nil, errors.New("esbuild reported the problems above")
	}
	return result.OutputFiles, nil
}

// writeChecksums lists the folders' files in the format of sha256sum.
func writeChecksums(list string, folders ...string) error {
	var lines []byte
	root := os.DirFS(".")
	for _, folder := range folders {
		if err := fs.WalkDir(root, folder, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || entry.Name()[0] == '.' {
				return err
			}
			content, err := fs.ReadFile(root, name)
			lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(content), name)
			return err
		}); err != nil {
			return err
		}
	}
	return os.WriteFile(list, lines, 0o600)
}
