module example.com/shop.v1

go 1.19
