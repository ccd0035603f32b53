package money

import (
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Getenv("SCENARIO") != "empty" {
		os.Exit(m.Run())
	}
}

func scenario(t *testing.T) string {
	if os.Getenv("SCENARIO") == "skip" {
		t.Skip("not today")
	}
	return os.Getenv("SCENARIO")
}

func TestAdds(t *testing.T) {
	if scenario(t) == "fail" {
		t.Error("expected 2 cents")
	}
	fmt.Print("no line end")
}

func TestAddsAgain(t *testing.T) { scenario(t) }

func TestEnds(t *testing.T) {
	switch scenario(t) {
	case "exit":
		syscall.Exit(0)
	case "os-exit":
		os.Exit(0)
	case "hang":
		time.Sleep(time.Hour)
	}
}

func TestRates(t *testing.T) {
	if scenario(t) != "subtests" {
		return
	}
	for _, name := range []string{`say "hi", (twice)`, "a.*b|[c]", "axb", "x/y"} {
		t.Run(name, func(t *testing.T) {
			if name == os.Getenv("FAILING") {
				t.Fail()
			}
		})
	}
}
