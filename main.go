// Command pullcept is a terminal multiplexer in which people and AI coding
// CLIs are equal participants of one room.
package main

import (
	"os"

	"pullcept/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
