// Command bench measures pullcept beside a baseline, in one run, and prints the
// ratios. It needs Linux and tmux.
//
//	go run ./internal/bench            all benchmarks
//	go run ./internal/bench echo cat   some of them
//
// To add one, write a file with its function and add a line to benchmarks.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
)

type benchmark struct {
	name, about string
	run         func(*lab)
}

var benchmarks = []benchmark{
	{"echo", "key to echo, and the bytes sent for it", benchEcho},
	{"flood", "key to echo while another pane floods", benchFlood},
	{"cat", "cat of 50 MB in a visible pane", benchCat},
	{"memory", "memory added by 16 seats with full scrollback", benchMemory},
	{"idle", "CPU with 8 idle seats attached", benchIdle},
	{"worktree", "a ready worktree in a repository of 50,000 files", benchWorktree},
	{"worktrees", "CPU and wake-ups with 8 idle seats in worktrees", benchIdleWorktrees},
	{"attach", "attach to first frame", benchAttach},
	{"screen", "post to screen", benchPostToScreen},
	{"crowd", "key to echo with 20 terminals attached, one frozen", benchCrowd},
	{"receipt", "post to receipt on an idle Claude Code, opencode and Copilot CLI seat", benchReceipt},
	{"far-echo", "key to echo in a pane behind ssh", benchFarEcho},
	{"far-receipt", "post to receipt on an idle Claude Code seat behind ssh", benchFarReceipt},
	{"turns", "model requests for one talk of 60 posts among four Claude Code seats", benchTurns},
	{"topic", "opening, typing in and searching a topic of 1,000,000 posts", benchTopic},
	{"tasks", "opening a topic of 1,000,000 posts and 1,000 tasks", benchTasks},
	{"code", "key to echo in the composer while slow code is being coloured", benchSlowCode},
	{"diff", "opening and scrolling a diff of 20,000 lines", benchDiff},
	{"search", "searching 1,000,000 posts for four kinds of text", benchSearch},
	{"descriptors", "descriptors held after a search of 2,000 topics", benchDescriptors},
	{"posts", "durable posts per second from 1 and 16 speakers", benchPosts},
}

var (
	binaryFlag = flag.String("binary", "", "measure this pullcept instead of building one")
	strictFlag = flag.Bool("strict", false, "exit with 1 if a figure misses its target")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/bench [flags] [benchmark...]")
		for _, b := range benchmarks {
			fmt.Fprintf(os.Stderr, "  %-12s %s\n", b.name, b.about)
		}
		flag.PrintDefaults()
	}
	flag.Parse()
	chosen := benchmarks
	if flag.NArg() > 0 {
		chosen = nil
	}
	for _, name := range flag.Args() {
		i := slices.IndexFunc(benchmarks, func(b benchmark) bool { return b.name == name })
		if i < 0 {
			fmt.Fprintf(os.Stderr, "there is no benchmark %q\n", name)
			flag.Usage()
			os.Exit(2)
		}
		chosen = append(chosen, benchmarks[i])
	}
	if !runAll(chosen) {
		os.Exit(1)
	}
}

// runAll goes on after a benchmark that fails, but not after an interrupt.
func runAll(chosen []benchmark) (ok bool) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	root := newLab(ctx)
	defer root.close()
	ok = true
	printHeading()
	for _, b := range chosen {
		if err := root.try(b.run); err != nil {
			fmt.Fprintf(os.Stderr, "%s: %v\n", b.name, err)
			ok = false
		}
		if ctx.Err() != nil {
			return false
		}
	}
	return ok && (root.misses == 0 || !*strictFlag)
}
