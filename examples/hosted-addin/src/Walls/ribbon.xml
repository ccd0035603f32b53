<Ribbon><Button Text="Wall area" Command="Area" /></Ribbon>
