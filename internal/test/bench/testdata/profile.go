package main

import (
	"os"
	"os/signal"
	"runtime/pprof"
	"syscall"
)

// `bench --profile` compiles this into the programs that it measures. The
// profile runs until SIGUSR1, and gets its name once it is whole.
func init() {
	path := os.Getenv("BENCH_PROFILE")
	if path == "" {
		return
	}
	file, err := os.Create(path + ".part")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		panic(err)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGUSR1)
	go func() {
		<-stop
		pprof.StopCPUProfile()
		if err := os.Rename(file.Name(), path); err != nil {
			panic(err)
		}
	}()
}
