package shop

func WeakCancel(order *Order) {
	order.Release()
}
