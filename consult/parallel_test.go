package consult

import (
	"fmt"
	"strings"
	"testing"
)

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "boom") {
			t.Errorf("recovered %s", cause)
		}
	}()
	sideBySide(3, func(i int) {
		if i == 1 {
			panic("boom")
		}
	})
}
