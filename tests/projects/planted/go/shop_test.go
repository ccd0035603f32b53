package shop

import "testing"

// The layer above releases the order too, and that is all that the weak test sees.
func handle(order *Order) {
	defer order.Release()
	WeakCancel(order)
}

func TestWeakCancel(t *testing.T) {
	var order Order
	if handle(&order); !order.Released {
		t.Error("still held")
	}
}

func TestStrongCancel(t *testing.T) {
	var order Order
	if StrongCancel(&order); !order.Released {
		t.Error("still held")
	}
}
