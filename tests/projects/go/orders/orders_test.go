package orders

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	if os.Getenv("SCENARIO") != "empty" {
		os.Exit(m.Run())
	}
}

func TestAdds(t *testing.T) {
	if os.Getenv("SCENARIO") == "skip" {
		t.Skip()
	}
}
