package shop

func StrongCancel(order *Order) {
	order.Release()
}
