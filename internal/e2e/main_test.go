package e2e_test

import (
	"testing"

	"pullcept/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
