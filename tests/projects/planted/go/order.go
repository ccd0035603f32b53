package shop

type Order struct{ Released bool }

func (order *Order) Release() { order.Released = true }
